#include "core/lab/lab_windows.h"

#include "core/lab/operands.h"
#include "core/lab/window_contents.h"

#include <fmt/format.h>

#include <numeric>

namespace rankscope {
namespace {

Sync syncOf(const Step& step, Rank target) {
    switch (step.op) {
    case Op::Lock: return {SyncKind::Lock, target, !step.shared};
    case Op::Unlock: return {SyncKind::Unlock, target};
    case Op::Flush: return {SyncKind::Flush, target};
    default: return {SyncKind::Fence};
    }
}

} // namespace

Result<> LabWindows::create() {
    if (lab_->windows.empty() || lab_->byteType == kNoType) {
        return {};
    }
    RmaTypes types{{.program = &lab_->types[lab_->byteType].program, .type = lab_->byteType}};
    for (const BasicType& basic : basicTypes()) {
        types.elements.push_back({&elements_.emplace_back(Datatype(basic)), Operands::arithmeticOf(basic)});
    }
    Windows& all = runtime_->enableWindows(std::move(types));
    std::vector<Rank> members(lab_->ranks());
    std::iota(members.begin(), members.end(), 0);
    for (const LabWindow& window : lab_->windows) {
        const auto id = static_cast<WindowId>(windows_.size());
        Own& own = windows_.emplace_back(Own{Buffer::allocate(window.bytes)});
        if (!own.memory) {
            return unavailable(fmt::format("no memory for the {} of window {}", formatBytes(window.bytes),
                                           inQuotes(window.name)),
                               "Make it smaller.");
        }
        fillWindow(own.memory.bytes(), runtime_->engine().rank(), id);
        own.window = &all.add({.id = id,
                               .flavor = WindowFlavor::Allocated,
                               .members = members,
                               .memory = own.memory.bytes(),
                               .verified = lab_->verify});
    }
    return {};
}

bool LabWindows::refuse(const Step& step, const std::optional<event::WindowRefused>& refusal) {
    const Engine& engine = runtime_->engine();
    if (refusal && engine.recorder().on()) {
        engine.recorder().record({.step = step.number}, *refusal);
    } else if (refusal) {
        runtime_->fail({step.number, engine.rank(), "error", "none", std::string(nameOf(refusal->refusal))});
    }
    return refusal.has_value();
}

RmaAccess LabWindows::accessOf(const Step& step) const {
    const TypedBuffer own{{}, step.count, &lab_->types[step.type].program, step.type};
    const TypedBuffer layout{{}, step.targetCount, &lab_->types[step.targetType].program, step.targetType};
    RmaAccess access{.target = target_,
                     .displacement = step.at,
                     .operands = own,
                     .result = own,
                     .layout = layout,
                     .reduce = step.reduce,
                     .step = step.number};
    access.kind = step.op == Op::Get ? AccessKind::Get : AccessKind::Put;
    if (step.op == Op::Accumulate) {
        access.kind = AccessKind::Accumulate;
        access.element = static_cast<std::uint8_t>(onlyElementOf(own.program->type()) - basicTypes().data());
    }
    return access;
}

Result<Request*> LabWindows::begin(const Step& step, Rank target) {
    target_ = target;
    RmaWindow& window = *windows_[step.window].window;
    if (target == kNullRank) {
        return nullptr;
    }
    if (!accessesWindow(step.op)) {
        const Sync sync = syncOf(step, target);
        return refuse(step, window.refusalOf(sync)) ? nullptr : synchronize(step, sync);
    }
    const RmaAccess wanted = accessOf(step);
    if (refuse(step, window.refusalOf(wanted, lab_->windows[step.window].bytes)) || wanted.bytes() == 0) {
        return nullptr;
    }
    if (window.origin.needsKey(wanted)) {
        return synchronize(step, {SyncKind::FetchKey, target});
    }
    RS_TRY(access(step));
    return nullptr;
}

Request* LabWindows::synchronize(const Step& step, const Sync& sync) {
    step_ = &step;
    WindowSync& call =
        sync_.emplace(*windows_[step.window].window, sync, std::span<const Rank>(), step.number);
    runtime_->windows()->start(call);
    return &call.request;
}

Result<> LabWindows::finish() {
    const TransferError error = sync_ ? sync_->request.status.error : TransferError::None;
    sync_.reset();
    if (error != TransferError::None) {
        runtime_->fail(
            {step_->number, runtime_->engine().rank(), "error", "none", std::string(nameOf(error))});
    }
    return accessesWindow(step_->op) ? access(*step_) : Result<>();
}

Result<> LabWindows::access(const Step& step) {
    RS_ASSIGN(LabBuffer buffer, buffers_->forReceive(step));
    // Even without the check, since whatever the memory holds may be no number, or a slow one.
    if (step.op == Op::Accumulate || (step.op == Op::Put && lab_->verify)) {
        Segment(buffer.segment).unpack(accessData(*lab_, step, runtime_->engine().rank(), accesses_));
    }
    ++accesses_;
    ++runtime_->work().messages;
    RmaAccess access = accessOf(step);
    runtime_->countReceived(access.bytes());
    access.operands.origin = access.result.origin = originOf(buffer.segment.address(0));
    access.holdings = std::make_shared<const LabBuffer>(std::move(buffer));
    return windows_[step.window].window->access(std::move(access));
}

std::vector<std::uint32_t> LabWindows::crcs() const {
    std::vector<std::uint32_t> all;
    for (const Own& own : lab_->verify ? std::span(windows_) : std::span<const Own>()) {
        all.push_back(crc32Of(own.memory.bytes()));
    }
    return all;
}

} // namespace rankscope
