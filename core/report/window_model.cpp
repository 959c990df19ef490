#include "core/report/window_model.h"

#include "core/lab/operands.h"
#include "core/lab/window_contents.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

template <class Visit>
void forEachTargetBlock(const Lab& lab, const Step& step, Visit visit) {
    Segment layout({}, step.targetCount, lab.types[step.targetType].program);
    layout.gather(layout.size(), std::numeric_limits<std::int64_t>::max(),
                  [&](Block block) { visit(step.at + block.offset, block.length); });
}

} // namespace

Bytes& WindowModel::memoryOf(WindowId window, Rank rank) {
    const auto [entry, isNew] = memories_.try_emplace({window, rank}, lab_->windows[window].bytes);
    if (isNew) {
        fillWindow(entry->second, rank, window);
    }
    return entry->second;
}

Bytes WindowModel::read(const Step& step, Rank target) {
    const Bytes& memory = memoryOf(step.window, target);
    Bytes data;
    forEachTargetBlock(*lab_, step, [&](std::int64_t offset, std::int64_t length) {
        std::copy_n(memory.begin() + offset, length, std::back_inserter(data));
    });
    return data;
}

void WindowModel::write(const Step& step, Rank target, ByteView data) {
    Bytes& memory = memoryOf(step.window, target);
    forEachTargetBlock(*lab_, step, [&](std::int64_t offset, std::int64_t length) {
        std::copy_n(data.begin(), length, memory.begin() + offset);
        data = data.subspan(length);
    });
}

void WindowModel::begin(const Event& event, Rank target) {
    const Step& step = lab_->step(event.subject.step).on(event.rank);
    const std::int64_t index = accesses_[event.rank]++;
    const MessageId id{event.rank, event.subject.request};
    if (step.op == Op::Put) {
        write(step, target, accessData(*lab_, step, event.rank, index));
    } else if (step.op == Op::Get) {
        open_[id] = {&step, {}, crc32Of(read(step, target))};
    } else {
        open_[id] = {&step, accessData(*lab_, step, event.rank, index)};
    }
}

void WindowModel::combine(const Open& open, Rank target) {
    const Step& step = *open.step;
    Bytes result = step.reduce == ReduceOp::Replace ? open.operands : read(step, target);
    if (step.reduce != ReduceOp::Replace) {
        const BasicType& element = *onlyElementOf(lab_->types[step.type].program.type());
        Operands::arithmeticOf(element)(step.reduce, open.operands.data(), result.data(),
                                        std::ssize(result) / element.size);
    }
    write(step, target, result);
}

void WindowModel::take(const Event& event) {
    if (const auto* begun = event.as<event::AccessBegun>()) {
        begin(event, begun->peer);
    } else if (const auto* accumulated = event.as<event::Accumulated>()) {
        if (const auto open = open_.extract(accumulated->message)) {
            combine(open.mapped(), event.rank);
        }
    } else if (const auto* fetched = event.as<event::AccessFetched>()) {
        const auto open = open_.extract({event.rank, event.subject.request});
        if (open && open.mapped().crc32 != fetched->crc32 && failures_.size() < kFailuresKept) {
            failures_.push_back({open.mapped().step->number, event.rank, "payload",
                                 crcText(open.mapped().crc32), crcText(fetched->crc32)});
        }
    }
}

std::vector<Failure> WindowModel::finish(std::span<const RankOutcome> outcomes) {
    for (Rank rank = 0; rank < std::ssize(outcomes); ++rank) {
        const std::vector<std::uint32_t>& found = outcomes[rank].windowCrcs;
        for (WindowId window = 0; window < std::ssize(found) && failures_.size() < kFailuresKept; ++window) {
            if (const std::uint32_t expected = crc32Of(memoryOf(window, rank)); expected != found[window]) {
                failures_.push_back({0, rank, "window",
                                     fmt::format("{} of rank {}'s {}", crcText(expected), rank,
                                                 inQuotes(lab_->windows[window].name)),
                                     crcText(found[window])});
            }
            memories_.erase({window, rank});
        }
    }
    return std::move(failures_);
}

} // namespace rankscope
