#include "core/lab/expectation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace rankscope {
namespace {

/// Compares fields of one operation and notes those that differ.
class Comparison {
public:
    Comparison(const OperationResult& operation, std::vector<Failure>& failures)
        : operation_(&operation), failures_(&failures) {}

    template <class Value, class Show>
    void operator()(std::string_view field, const std::optional<Value>& expected, const Value& found,
                    Show show) const {
        if (expected && *expected != found) {
            failures_->push_back(
                {operation_->step, operation_->rank, std::string(field), show(*expected), show(found)});
        }
    }

    template <class Value>
    void operator()(std::string_view field, const std::optional<Value>& expected, const Value& found) const {
        (*this)(field, expected, found, [](const Value& value) {
            if constexpr (std::is_enum_v<Value>) {
                return std::string(nameOf(value));
            } else {
                return fmt::format("{}", value);
            }
        });
    }

private:
    const OperationResult* operation_;
    std::vector<Failure>* failures_;
};

std::string loadText(const Load& load) {
    return fmt::format("{} to {}, {}, {}", load.first, load.last, counted(load.entries, "entry", "entries"),
                       nameOf(load.target));
}

std::string packetsText(const std::vector<PacketType>& packets) {
    std::vector<std::string_view> names(packets.size());
    std::ranges::transform(packets, names.begin(), nameOf<PacketType>);
    return fmt::format("[{}]", fmt::join(names, ", "));
}

} // namespace

std::string crcText(std::uint32_t crc) {
    return fmt::format("{:08x}", crc);
}

void checkStatus(const Expectation& expect, const OperationResult& operation, const Topology& topology,
                 Rank lastSource, bool lastPass, std::vector<Failure>& failures) {
    const Comparison compare(operation, failures);
    const Status& status = operation.status;
    if (const std::optional<Peer>& peer = expect.dest ? expect.dest : expect.source) {
        compare(expect.dest ? "dest" : "source",
                std::optional(peer->resolve(topology, operation.rank, lastSource)), operation.peer, rankText);
    }
    compare("tag", expect.tag, status.tag, tagText);
    compare("bytes", expect.bytes, status.bytes);
    compare("error", std::optional(expect.error), status.error);
    compare("cancelled", expect.cancelled, status.cancelled);
    // A single copy is a kind of rendezvous, and `auto` may choose either.
    const bool asksFirst = expect.protocol == Protocol::Rendezvous && isRendezvous(status.protocol);
    compare("protocol", expect.protocol, asksFirst ? Protocol::Rendezvous : status.protocol);
    compare("unexpected", expect.unexpected, status.unexpected);
    if (lastPass && operation.crc32) {
        compare("crc32", expect.crc32, *operation.crc32, crcText);
    }
}

void checkEvents(const Expectation& expect, const OperationResult& operation, const OperationTrace& trace,
                 std::vector<Failure>& failures) {
    const Comparison compare(operation, failures);
    const auto& [loadCount, loads, packets, rdma] = trace;
    compare("packets", expect.packets, packets, packetsText);
    compare("load_count", expect.loadCount, loadCount);
    if (!expect.loads) {
        return;
    }
    compare("loads", std::optional<std::int64_t>(std::ssize(*expect.loads)), loadCount,
            [](std::int64_t count) { return counted(count, "load"); });
    for (std::size_t index = 0; index < std::min(loads.size(), expect.loads->size()); ++index) {
        const ExpectedLoad& expected = (*expect.loads)[index];
        const auto field = [&](std::string_view name) { return fmt::format("loads[{}].{}", index, name); };
        compare(field("first"), expected.first, loads[index].first);
        compare(field("last"), expected.last, loads[index].last);
        compare(field("entries"), expected.entries, loads[index].entries);
        compare(field("target"), expected.target, loads[index].target);
        compare(field("action"), expected.action, loads[index].action);
        compare(field("carried"), expected.carried, loads[index].carried);
    }
    if (const std::size_t extra = expect.loads->size(); extra < loads.size()) {
        failures.push_back({operation.step, operation.rank, fmt::format("loads[{}]", extra), "none",
                            loadText(loads[extra])});
    }
}

} // namespace rankscope
