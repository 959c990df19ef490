#include "core/report/json.h"

#include "core/analysis/explain.h"
#include "core/run/tuning_keys.h"
#include "core/wire/header_fields.h"

#include <nlohmann/json.hpp>

namespace rankscope {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportFormat = 1;

std::string lineOf(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json rankJson(Rank rank) {
    return rank >= 0 ? Json(rank) : Json(rankText(rank));
}

Json tagJson(Tag tag) {
    return tag == kAnyTag ? Json("any") : Json(tag);
}

Json microseconds(std::int64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1000;
}

/// Nested values are flattened into `json`, so that `tag` is `tag` whichever event has it.
template <class T>
void addField(Json& json, const std::string& name, const T& value) {
    if constexpr (std::is_same_v<T, MessageId>) {
        json[name] = value.request == 0 ? Json() : Json{{"source", value.source}, {"request", value.request}};
    } else if constexpr (std::is_same_v<T, PacketHeader>) {
        const HeaderBytes bytes = encodeHeader(value);
        for (const HeaderField& field : headerFields()) {
            const bool inWords = field.format == FieldFormat::PacketName || field.format == FieldFormat::Hex;
            json[field.name] = inWords ? Json(fieldText(field, bytes)) : Json(fieldValue(field, bytes));
        }
    } else if constexpr (HasFields<T>) {
        std::string_view names = T::kFieldNames;
        std::apply([&](const auto&... field) { (addField(json, takeFieldName(names), field), ...); },
                   value.fields());
    } else if constexpr (std::is_enum_v<T>) {
        json[name] = nameOf(value);
    } else if constexpr (std::is_same_v<T, std::int32_t>) {
        const bool isRank = name == "source" || name == "peer" || name == "root";
        json[name] = isRank ? rankJson(value) : Json(value);
        json[name] = name == "tag" ? tagJson(value) : json[name];
    } else if constexpr (!std::is_empty_v<T>) {
        json[name] = value;
    }
}

template <class Item, class Convert>
Json listOf(const std::vector<Item>& items, Convert convert) {
    Json list = Json::array();
    for (const Item& item : items) {
        list.push_back(convert(item));
    }
    return list;
}

Json stackJson(const CallSite& site) {
    return listOf(site.stack, [](const Frame& frame) {
        return Json{{"function", frame.function.empty() ? Json() : Json(frame.function)},
                    {"file", frame.line > 0 ? Json(frame.file) : Json()},
                    {"line", frame.line > 0 ? Json(frame.line) : Json()},
                    {"place", frame.place},
                    {"library", frame.library.empty() ? Json() : Json(frame.library)}};
    });
}

/// Adds where a program calls for the step that `json` names, and the communicator of its context.
Json withSite(Json json, const Places& places) {
    if (json.contains("context")) {
        if (std::string text =
                places.communicatorText(json["context"].get<ContextId>(), json["rank"].get<Rank>());
            !text.empty()) {
            json["communicator"] = std::move(text);
        }
    }
    if (const CallSite* site = places.site(json["step"].get<StepNumber>())) {
        json["call"] = site->function.empty() ? Json() : Json(site->function);
        json["place"] = site->place;
        json["file"] = site->line > 0 ? Json(site->file) : Json();
        json["line"] = site->line > 0 ? Json(site->line) : Json();
        json["stack"] = stackJson(*site);
    }
    return json;
}

Json siteJson(const Profile& profile, const SiteTimes& site) {
    Json json = withSite({{"step", site.step},
                          {"call", nameOf(site.op)},
                          {"file", nullptr},
                          {"line", nullptr},
                          {"stack", Json::array()}},
                         profile.places);
    json.update({{"calls", site.calls},
                 {"bytes", site.bytes},
                 {"time_us", microseconds(site.time)},
                 {"wait_us", microseconds(site.wait())},
                 {"file_us", microseconds(site.inFiles)}});
    for (const WaitKind kind : valuesOf<WaitKind>()) {
        json[std::string(nameOf(kind)) + "_us"] = microseconds(site.waits.at(static_cast<std::size_t>(kind)));
    }
    json["by_rank"] = Json::object();
    for (const auto& [rank, time] : site.timeByRank) {
        json["by_rank"][std::to_string(rank)] = microseconds(time);
    }
    json["sizes"] = Json::array();
    const auto sizes = profile.sizes.find(site.step);
    for (std::size_t bits = 0; sizes != profile.sizes.end() && bits < sizes->second.size(); ++bits) {
        if (const std::int64_t count = sizes->second.at(bits); count > 0) {
            json["sizes"].push_back({{"from_bytes", (std::uint64_t{1} << bits) / 2}, {"messages", count}});
        }
    }
    return json;
}

Json activityJson(const Activity& activity, const Places& places) {
    const auto placeOf = [&](StepNumber step) { return step > 0 ? Json(places.name(step)) : Json(); };
    const bool between = activity.kind == ActivityKind::Compute && places.ofProgram();
    return {{"rank", activity.rank},
            {"where", whereText(activity, places)},
            {"place", placeOf(activity.step)},
            {"next_place", between ? placeOf(activity.nextStep) : Json()}};
}

Json profileJson(const Profile& profile) {
    constexpr std::size_t kMostPlacesListed = 100;
    const auto placesBy = [&](std::int64_t Activity::* weight) {
        return listOf(profile.heaviest(weight, kMostPlacesListed), [&](const Activity* activity) {
            Json json = activityJson(*activity, profile.places);
            json["time_us"] = microseconds(activity->*weight);
            return json;
        });
    };
    const auto rankOf = [&](const RankTimes& times) {
        return Json{
            {"rank", &times - profile.ranks.data()},     {"time_us", microseconds(times.end - times.start)},
            {"compute_us", microseconds(times.compute)}, {"mpi_us", microseconds(times.mpi)},
            {"wait_us", microseconds(times.wait)},       {"startup_us", microseconds(times.startUp)},
            {"file_us", microseconds(times.inFiles)},    {"caused_wait_us", microseconds(times.causedWait)}};
    };
    const auto adviceOf = [&](const Advice& advice) {
        Json json{{"kind", nameOf(advice.kind)},
                  {"text", advice.headline + ' ' + advice.detail},
                  {"stake_us", microseconds(advice.stake)}};
        json.update(activityJson(advice.subject, profile.places));
        return json;
    };
    return {{"wall_us", microseconds(profile.wall())},
            {"ranks", listOf(profile.ranks, rankOf)},
            {"sites", listOf(sitesOf(profile.activities), std::bind_front(siteJson, std::cref(profile)))},
            {"causes", placesBy(&Activity::causedWait)},
            {"critical_path",
             {{"length_us", microseconds(profile.sum(&RankTimes::onCriticalPath))},
              {"by_rank", listOf(profile.ranks,
                                 [](const RankTimes& times) { return microseconds(times.onCriticalPath); })},
              {"by_place", placesBy(&Activity::onCriticalPath)}}},
            {"advice", listOf(profile.advice, adviceOf)},
            {"notes", profile.notes}};
}

Json comparedSiteJson(const SiteComparison::Site& site) {
    const auto timesOf = [](const SiteComparison::Times& times, Json json) {
        for (const std::size_t run : {0, 1}) {
            json[run == 0 ? "a" : "b"] = {{"calls", times.calls[run]},
                                          {"time_us", microseconds(times.time[run])},
                                          {"wait_us", microseconds(times.wait[run])}};
        }
        return json;
    };
    Json json = timesOf(site.all, {{"call", site.call}, {"place", site.place}, {"ranks", Json::array()}});
    for (const auto& [rank, times] : site.byRank) {
        json["ranks"].push_back(timesOf(times, {{"rank", rank}}));
    }
    return json;
}

Json operationJson(const ReportedOperation& operation) {
    const OperationResult& result = operation.result;
    Json json{{"step", result.step}, {"rank", result.rank}, {"op", nameOf(result.op)}};
    addField(json, {}, result.status);
    if (sends(result.op)) {
        json.erase("source");
        json.erase("unexpected");
        json["dest"] = rankJson(result.peer);
    }
    if (result.crc32) {
        json["crc32"] = crcText(*result.crc32);
    }
    if (operation.trace) {
        json["packets"] = listOf(operation.trace->packets, nameOf<PacketType>);
        if (operation.trace->rdma && operation.result.status.protocol != Protocol::SingleCopy) {
            json["rdma"] = nameOf(*operation.trace->rdma);
        }
        json["load_count"] = operation.trace->loadCount;
        json["loads"] = listOf(operation.trace->loads, [](const Load& load) {
            Json fields;
            addField(fields, {}, load);
            return fields;
        });
    }
    return json;
}

Json collectiveJson(const Places& places, const CollectiveResult& call) {
    return withSite({{"step", call.step},
                     {"op", collectiveName(call.kind, call.form, call.start)},
                     {"algorithm", nameOf(call.algorithm)},
                     {"reason", nameOf(call.reason)},
                     {"rounds", call.rounds},
                     {"messages", call.messages},
                     {"bytes", call.bytes},
                     {"most_bytes", call.mostBytes},
                     {"ranks", call.ranks},
                     {"rank", call.key.leader},
                     {"context", call.key.context},
                     {"number", call.key.number}},
                    places);
}

Json nearMissJson(const NearMiss& miss) {
    return {{"text", miss.text}, {"event", miss.event + 1}};
}

Json pendingJson(const ReportedPending& pending) {
    Json json{{"step", pending.step},
              {"rank", pending.rank},
              {"op", nameOf(pending.op)},
              {"state", pending.state},
              {"waits_for", pending.waitsFor},
              {"blocks_step", pending.blocksStep != 0 ? Json(pending.blocksStep) : Json()}};
    if (beginsRequests(pending.op)) {
        json[sends(pending.op) ? "dest" : "source"] = rankJson(pending.peer);
        json["tag"] = tagJson(pending.tag);
        json["context"] = pending.context;
        json["bytes"] = pending.bytes;
        json["near_misses"] = listOf(pending.nearMisses, nearMissJson);
    }
    return json;
}

Json failureJson(const Failure& failure) {
    // A value has the type that its field has in an operation.
    const auto typed = [&](const std::string& text) {
        const Json parsed = Json::parse(text, nullptr, false);
        return failure.field != "crc32" && (parsed.is_number_integer() || parsed.is_boolean()) ? parsed
                                                                                               : Json(text);
    };
    const bool ofStep = failure.step != 0;
    return {{"step", ofStep ? Json(failure.step) : Json()},
            {"rank", failure.isOfRank() ? Json(failure.rank) : Json()},
            {"field", failure.field},
            {"expected", typed(failure.expected)},
            {"found", typed(failure.found)}};
}

Json checkJson(const CheckResult& check) {
    return {{"text", check.text},
            {"held", check.held},
            {"found", check.found},
            {"rank", check.rank ? Json(*check.rank) : Json()},
            {"hint", check.hint}};
}

Json findingJson(const Places& places, const Finding& finding) {
    Json json{{"kind", nameOf(finding.kind)},
              {"severity", nameOf(finding.severity())},
              {"ranks", finding.ranks},
              {"message", finding.message},
              {"events", listOf(finding.events, [](std::int64_t index) { return index + 1; })}};
    if (places.ofProgram()) {
        const CallSite* site = finding.steps.empty() ? nullptr : places.site(finding.steps.front());
        json["stack"] = site != nullptr ? stackJson(*site) : Json::array();
        const std::optional<SuppressionRule> rule = SuppressionRule::of(finding, places);
        json["rule"] = rule ? Json(rule->text()) : Json();
    }
    if (finding.kind == FindingKind::Deadlock || finding.kind == FindingKind::NeedsBuffering) {
        json["cycle"] = finding.cycle;
    }
    if (finding.kind == FindingKind::Deadlock) {
        json["waits"] = listOf(finding.waits, [](const WaitFor& wait) {
            return Json{{"rank", wait.rank}, {"for", listOf(wait.ranks, rankJson)}, {"any", wait.any}};
        });
    }
    return json;
}

Json coverageJson(const Coverage& coverage) {
    return {{"failed", coverage.failed},
            {"complete", coverage.complete},
            {"systematic", coverage.systematic},
            {"bound", coverage.bound},
            {"random", coverage.random},
            {"remark", coverage.remark},
            {"replay", coverage.replay},
            {"repeats", coverage.repeats},
            {"choices", coverage.choices},
            {"other_findings", listOf(coverage.sightings, [](const Coverage::Sighting& sighting) {
                 return Json{{"kind", nameOf(sighting.kind)}, {"replay", sighting.replay}};
             })}};
}

/// What was done to the run beyond its settings.
void addConditions(Json& json, const Report& report) {
    if (!report.departure.empty()) {
        json["departure"] = report.departure;
    }
    if (report.emulatedNetwork) {
        json["network"] = "emulated";
    }
    if (report.coverage) {
        json["explore"] = coverageJson(*report.coverage);
    }
}

Json transferJson(const TransferTime& transfer) {
    const MessageView& view = transfer.view;
    Json json{{"source", view.envelope.source},
              {"dest", view.dest},
              {"context", view.envelope.context},
              {"tag", view.envelope.tag},
              {"bytes", view.bytes},
              {"protocol", nameOf(view.protocol)},
              {"send_step", view.send.step},
              {"recv_step", view.receive.request != 0 ? Json(view.receive.step) : Json()},
              {"event", view.send.event + 1},
              {"finished", transfer.finished},
              {"total_us", microseconds(transfer.total())}};
    if (isCollective(view.envelope.context)) {
        json["collective"] = nameOf(CollectiveTag::kindOf(view.envelope.tag));
        json["round"] = CollectiveTag::roundOf(view.envelope.tag);
    }
    for (std::size_t cause = 0; cause < transfer.nanoseconds.size(); ++cause) {
        json[std::string(kNames<TimeCause>[cause]) + "_us"] = microseconds(transfer.nanoseconds[cause]);
    }
    json["copies"] = transfer.callsOnly ? Json() : Json(transfer.copies().size());
    json["copied_bytes"] = Json::object();
    for (const CopyKind kind : transfer.copies()) {
        json["copied_bytes"][nameOf(kind)] = transfer.copiedBytes[static_cast<std::size_t>(kind)];
    }
    json["advice"] = adviceOn(transfer);
    return json;
}

Json messageJson(const std::optional<MessageSummary>& message) {
    if (!message) {
        return {};
    }
    const auto ifKnown = [&](std::int64_t number) { return message->callsOnly ? Json() : Json(number); };
    return {{"dest", message->dest},
            {"context", message->envelope.context},
            {"tag", message->envelope.tag},
            {"bytes", message->bytes},
            {"step", message->step},
            {"event", message->event + 1},
            {"protocol", nameOf(message->protocol)},
            {"packets", ifKnown(message->packets)},
            {"send_loads", ifKnown(message->loads[0])},
            {"recv_loads", ifKnown(message->loads[1])},
            {"copies", ifKnown(message->copies)},
            {"total_us", microseconds(message->nanoseconds)},
            {"finished", message->finished}};
}

Json hostJson(const HostNote& host) {
    return {{"name", host.name},
            {"address", host.address},
            {"ranks", host.ranks},
            {"clock_offset_us", microseconds(host.clockOffset)},
            {"clock_uncertainty_us", microseconds(host.clockUncertainty)}};
}

Json timingJson(const Timing& timing) {
    const auto time = [&](std::int64_t nanoseconds) {
        return timing.iterations > 0 ? microseconds(nanoseconds) : Json();
    };
    return {{"iterations", timing.iterations},
            {"min_us", time(timing.minNanoseconds)},
            {"median_us", time(timing.medianNanoseconds)},
            {"p99_us", time(timing.p99Nanoseconds)},
            {"bytes_per_iteration", timing.bytesPerIteration}};
}

} // namespace

void writeReportJson(std::ostream& out, const Report& report, const RunDescription& run, const RunInfo& info,
                     bool withOperations) {
    Json json{
        {"format", kReportFormat},   {"version", info.version},           {"name", run.name()},
        {"ok", report.ok},           {"verdict", nameOf(report.verdict)}, {"channel", nameOf(info.channel)},
        {"link", nameOf(info.link)}, {"mode", nameOf(info.mode)},         {"seed", info.seed},
        {"ranks", info.ranks},       {"params", Json::object()}};
    if (!info.device.empty()) {
        json["device"] = info.device;
    }
    if (!info.schedule.empty()) {
        json["schedule"] = info.schedule;
    }
    if (info.workload() == WorkloadKind::Program) {
        json["program"] = info.program;
        json["exit_status"] = report.exitStatus;
    }
    if (!report.hosts.empty()) {
        json["hosts"] = listOf(report.hosts, hostJson);
    }
    addConditions(json, report);
    if (run.lab()) {
        for (const auto& [name, parameter] : run.lab()->params) {
            json["params"][name] = parameter.number ? Json(*parameter.number) : Json(parameter.text);
        }
    }
    for (const TuningKey& key : tuningKeys()) {
        std::visit([&](const auto& value) { json["tuning"][key.name] = value; },
                   key.value(run.settings().tuning));
    }
    json["detail"] = report.traced ? Json(nameOf(info.detail)) : Json();
    json["peak_unexpected_bytes"] = report.peakUnexpectedBytes;
    json["recording_wait_us"] = microseconds(report.recordingWait);
    if (report.droppedEvents > 0) {
        json["dropped_events"] = report.droppedEvents;
    }
    if (report.recordingError) {
        json["recording_error"] = report.recordingError->message;
    }
    json["timing"] = timingJson(report.timing);
    json["pending"] = listOf(report.pending, [&](const ReportedPending& pending) {
        return withSite(pendingJson(pending), report.places);
    });
    json["failures"] = listOf(report.failures, failureJson);
    json["checks"] = listOf(report.checks, checkJson);
    json["findings"] = listOf(report.findings, std::bind_front(findingJson, report.places));
    json["suppressed"] = Json::object();
    for (const auto& [kind, count] : report.hidden) {
        json["suppressed"][nameOf(kind)] = count;
    }
    if (!run.lab()) {
        json["check"] = nameOf(info.check);
        json["buffers"] = {{"checked", report.buffers.checked},
                           {"untyped", report.buffers.untyped},
                           {"unchecked", report.buffers.unchecked},
                           {"partly_watched", report.buffers.partlyWatched}};
    }
    if (report.profile) {
        json["profile"] = profileJson(*report.profile);
    }
    json["unstruck_faults"] = report.unstruckFaults;
    json["collective_count"] = report.collectiveCount;
    json["collectives"] = listOf(report.collectives, std::bind_front(collectiveJson, report.places));
    json["operation_count"] = report.operationCount;

    // The operations can be many, so they go out one by one, inside the object's closing brace.
    std::string line = lineOf(json);
    line.pop_back();
    out << line;
    if (withOperations) {
        out << ",\"operations\":[";
        for (const ReportedOperation& operation : report.operations) {
            out << (&operation == report.operations.data() ? "" : ",")
                << lineOf(withSite(operationJson(operation), report.places));
        }
        out << ']';
    }
    out << "}\n";
}

void writeGradeJson(std::ostream& out, const Grade& grade) {
    out << lineOf({{"submission", grade.submission},
                   {"ok", grade.ok},
                   {"verdict", grade.verdict ? Json(nameOf(*grade.verdict)) : Json()},
                   {"checks", listOf(grade.checks, checkJson)},
                   {"findings", listOf(grade.findings, nameOf<FindingKind>)},
                   {"problem", grade.ok ? Json() : Json(grade.problem)}})
        << '\n';
}

void writeEventJson(std::ostream& out, std::int64_t index, const Event& event, const Places& places) {
    Json json{{"number", index + 1}, {"event", event.name()}, {"time", event.time}, {"rank", event.rank}};
    addField(json, {}, event.subject);
    std::visit([&](const auto& detail) { addField(json, {}, detail); }, event.detail);
    json["text"] = explain(event, places);
    out << lineOf(withSite(std::move(json), places)) << '\n';
}

void writeReasonsJson(std::ostream& out, const Reasons& reasons, const RunInfo& info) {
    const auto convert = [](const Unmatched& unmatched) {
        return Json{{"rank", unmatched.rank},
                    {"step", unmatched.step},
                    {"text", unmatched.text},
                    {"near_misses", listOf(unmatched.nearMisses, nearMissJson)}};
    };
    out << lineOf({{"mode", nameOf(info.mode)},
                   {"findings", listOf(reasons.findings, std::bind_front(findingJson, reasons.places))},
                   {"unmatched_count", reasons.unmatchedCount},
                   {"unmatched", listOf(reasons.unmatched, convert)},
                   {"transfer_count", reasons.transferCount},
                   {"transfers", listOf(reasons.transfers, transferJson)}})
        << '\n';
}

void writeProfileJson(std::ostream& out, const Profile& profile) {
    out << lineOf(profileJson(profile)) << '\n';
}

void writeComparisonJson(std::ostream& out, const TimedComparison& comparison) {
    Json settings = Json::object();
    for (const auto& [name, values] : comparison.settings) {
        settings[name] = {{"a", values[0]}, {"b", values[1]}};
    }
    Json parting;
    if (const std::optional<Comparison::Parting>& first = comparison.parting) {
        parting["message"] = first->pair;
        for (const std::size_t run : {0, 1}) {
            parting[run == 0 ? "a" : "b"] = {
                {"event", first->events[run] ? Json(*first->events[run] + 1) : Json()},
                {"text", first->sentences[run]}};
        }
    }
    const auto [wallA, wallB] = comparison.times.wall;
    out << R"({"wall_us":)" << lineOf({{"a", microseconds(wallA)}, {"b", microseconds(wallB)}})
        << R"(,"sites":)" << lineOf(listOf(comparison.times.sites, comparedSiteJson));
    out << R"(,"settings":)" << lineOf(settings) << R"(,"parting":)" << lineOf(parting) << R"(,"messages":[)";
    for (const Comparison::Pair& pair : comparison.pairs) {
        out << (&pair == comparison.pairs.data() ? "" : ",")
            << lineOf({{"source", pair.either().envelope.source},
                       {"ordinal", pair.either().ordinal},
                       {"parts", pair.parts},
                       {"a", messageJson(pair.messages[0])},
                       {"b", messageJson(pair.messages[1])}});
    }
    out << "]}\n";
}

std::string jsonString(const std::string& text) {
    return lineOf(text);
}

std::string validUtf8(const std::string& text) {
    const bool ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
    return ascii ? text : Json::parse(lineOf(text)).get<std::string>();
}

void writeChecksJson(std::ostream& out, const std::vector<Check>& checks) {
    const auto convert = [](const Check& check) {
        return Json{
            {"subject", check.subject}, {"ok", check.ok}, {"detail", check.detail}, {"remedy", check.remedy}};
    };
    out << lineOf({{"checks", listOf(checks, convert)}}) << '\n';
}

void writeTypeJson(std::ostream& out, const Datatype& type) {
    const TypeMetrics& metrics = type.metrics();
    out << lineOf({{"size", metrics.size},
                   {"lb", metrics.lb},
                   {"extent", metrics.extent()},
                   {"true_lb", metrics.trueLb},
                   {"true_extent", metrics.trueExtent()},
                   {"blocks", metrics.blocks}})
        << '\n';
}

} // namespace rankscope
