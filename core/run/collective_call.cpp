#include "core/run/collective_call.h"

namespace rankscope {
namespace {

/// Fresh pages cost more than a reduction over them, so a call leaves this much to the next.
constexpr std::int64_t kMostScratchKept = 32 * kMiB;

/// See ChoiceInput::bytes.
std::int64_t decidingBytes(const CollectiveArguments& arguments) {
    const bool outputTells = arguments.kind == Collective::Scatter || arguments.kind == Collective::Allgather;
    const BlockBuffer& buffer = outputTells || !arguments.input ? arguments.output : arguments.input;
    if (!buffer) {
        return 0;
    }
    return buffer.varies() ? buffer.bytes() / buffer.blocks() : buffer.block(0).bytes();
}

} // namespace

CollectiveGroup::CollectiveGroup(std::vector<Rank> ranks, Rank self, ContextId own, Rank sideSize)
    : members(std::move(ranks)),
      runs(runsOf(members)),
      place(static_cast<Rank>(std::ranges::find(members, self) - members.begin())),
      firstSide(sideSize),
      context(own) {
    if (runs.size() == 1 && runs.front().stride == 1) {
        runs.clear();
    }
}

[[gnu::flatten]] bool CollectiveCall::prepare(CollectiveHost& host, StepNumber step) {
    CollectiveGroup& group = *arguments.group;
    const bool internal = arguments.form == CollectiveForm::ForCommunicator;
    host_ = &host;
    wanted_ = arguments.algorithm.value_or(internal ? Algorithm::Classic
                                                    : host.engine->tuning().algorithmOf(arguments.kind));
    const Rank firstSide = internal ? 0 : group.firstSide;
    const bool countsVary =
        arguments.form == CollectiveForm::Counts || arguments.form == CollectiveForm::Types;
    const Choice choice = chooseAlgorithm({arguments.kind, wanted_, group.size(), decidingBytes(arguments),
                                           arguments.reduce, countsVary, firstSide != 0});
    reason_ = choice.reason;
    const PlanShape shape{arguments.kind,    choice.algorithm, commutes(arguments.reduce),
                          arguments.inPlace, group.size(),     group.place,
                          arguments.root,    firstSide};
    if (!plan_.reusable || shape != plan_.shape) {
        findPlan(shape);
    }
    number_ = group.numbered ? ++group.calls : 0;
    if (const Interference* const interference = host.engine->interference()) [[unlikely]] {
        synchronizeIfAsked(interference->schedule);
    }
    starts_ = 0;
    tag_ = CollectiveTag::of(internal ? Collective::NewCommunicator : arguments.kind, number_,
                             arguments.start == CollectiveStart::Persistent);
    if (group.usersTag) [[unlikely]] {
        // No call that makes a communicator is persistent, so these tags are free.
        tag_ = CollectiveTag::of(Collective::NewCommunicator, std::int64_t{1} + *group.usersTag, true);
    }
    request.kind = RequestKind::Collective;
    request.state = RequestState::Complete;
    request.transfer.step = step;
    if (arguments.start == CollectiveStart::Persistent && host.engine->recorder().on()) {
        request.id = 0;
        recordBegun(CollectiveStart::Init);
    }
    return bindSpaces();
}

void CollectiveCall::findPlan(const PlanShape& shape) {
    if (shape.kind != plan_.shape.kind) {
        if (plan_.reusable) {
            std::swap(plan_, host_->sparePlans.at(static_cast<std::size_t>(plan_.shape.kind)));
        }
        std::swap(plan_, host_->sparePlans.at(static_cast<std::size_t>(shape.kind)));
    }
    if (!plan_.reusable || shape != plan_.shape) {
        makePlan(shape, arguments.neighbors, plan_);
        plan_.reusable = arguments.neighbors == nullptr;
    }
}

void CollectiveCall::synchronizeIfAsked(const RankSchedule& schedule) {
    const CollectiveGroup& group = *arguments.group;
    if (!schedule.synchronizes || number_ == 0 || arguments.neighbors != nullptr ||
        arguments.kind == Collective::Barrier || schedule.early.contains({group.context, number_})) {
        return;
    }
    plan_.reusable = false;
    const Rank size = group.size();
    for (Rank distance = 1; distance < size; distance *= 2) {
        const std::int32_t round = ++plan_.rounds;
        plan_.actions.insert(plan_.actions.end(),
                             {{Action::Kind::Send, round, (group.place + distance) % size},
                              {Action::Kind::Receive, round, (group.place + size - distance) % size},
                              {Action::Kind::Wait, round}});
    }
}

bool CollectiveCall::reserve(std::size_t scratch, std::int64_t bytes) {
    Buffer& memory = scratch_.at(scratch);
    if (bytes >= 0 && (!memory || memory.size() < bytes)) {
        memory = Buffer::allocate(bytes);
    }
    return bytes >= 0 && memory;
}

bool CollectiveCall::cutSpaces() {
    auto& [input, output, temp, spare] = ownSpaces_;
    input.assign(arguments.input);
    output.assign(arguments.output);
    spaces_[0] = &input;
    spaces_[1] = &output;
    // The ranks of a bcast may have different types, which agree only in their bytes.
    if (arguments.kind == Collective::Bcast) {
        const Segment data = output.whole().segment();
        packsWhole_ = !data.isOneBlock();
        if (packsWhole_ && !reserve(0, data.size())) {
            return false;
        }
        output.assign(asBytes(packsWhole_ ? scratch_[0].bytes().first(data.size()) : data.block()));
    } else {
        input.cut(plan_.cut);
    }
    output.cut(plan_.cut);
    return true;
}

bool CollectiveCall::bindSpaces() {
    BlockBuffer& temp = ownSpaces_[2];
    BlockBuffer& spare = ownSpaces_[3];
    spaces_ = {&arguments.input, &arguments.output, &temp, &spare};
    packsWhole_ = false;
    if (plan_.cut > 1 && !cutSpaces()) {
        return false;
    }
    if (reduces(arguments.kind)) {
        const auto bind = [&](std::size_t scratch, BlockBuffer& target) {
            target.assign(*spaces_[*spaces_[0] ? 0 : 1]);
            if (!reserve(scratch, target.footprint())) {
                return false;
            }
            target.moveTo(scratch_.at(scratch).data());
            return true;
        };
        return (!plan_.usesTemp || bind(0, temp)) && (!plan_.usesSpare || bind(1, spare));
    }
    return !plan_.usesTemp || bindPackedTemp();
}

bool CollectiveCall::bindPackedTemp() {
    BlockBuffer& temp = ownSpaces_[2];
    const BlockBuffer& model = *spaces_[*spaces_[0] ? 0 : 1];
    if (!reserve(0, model.varies() ? model.bytes() : plan_.tempBlocks * model.block(0).bytes())) {
        return false;
    }
    std::span<std::byte> free = scratch_[0].bytes();
    std::vector<TypedBuffer> blocks;
    for (std::int64_t index = 0; model.varies() && index < model.blocks(); ++index) {
        free = free.subspan(blocks.emplace_back(asBytes(free.first(model.block(index).bytes()))).count);
    }
    if (blocks.empty()) {
        temp.assign(asBytes(free.first(model.block(0).bytes())), plan_.tempBlocks);
    } else {
        temp.assign(std::move(blocks));
    }
    return true;
}

void CollectiveCall::announce(StepNumber step) {
    request.id = host_->engine->takeRequestId();
    request.state = RequestState::Created;
    request.status = {};
    request.transfer.step = step;
    starts_ += arguments.start == CollectiveStart::Persistent ? 1 : 0;
    next_ = 0;
    messages_ = sentBytes_ = 0;
    if (host_->engine->recorder().on()) {
        recordBegun(arguments.start);
    }
}

void CollectiveCall::start(StepNumber step) {
    announce(step);
    if (packsWhole_ && plan_.shape.place == plan_.shape.root) {
        copy(arguments.output.whole(), spaces_[1]->whole());
    }
}

[[gnu::flatten]] bool CollectiveCall::advance() {
    const std::pair before(next_, finished_);
    const Work work = host_->work;
    const std::span<const Action> actions = plan_.actions;
    while (next_ < actions.size()) {
        if (host_->stepwise && host_->work != work) [[unlikely]] {
            return true;
        }
        const Action& action = actions[next_];
        const Blocks* const ranges = plan_.ranges.data() + action.firstRange;
        switch (action.kind) {
        case Action::Kind::Wait:
            if (!finishTransfers()) {
                return before != std::pair(next_, finished_);
            }
            // What it would pass on from here is not the data.
            if (request.status.error == TransferError::PeerLost ||
                request.status.error == TransferError::NoMemory) {
                end();
                return true;
            }
            break;
        case Action::Kind::Copy: copy(joined(ranges[0]), joined(ranges[1])); break;
        case Action::Kind::Reduce:
            if (const TypedBuffer left = joined(ranges[0]); left.count > 0) {
                arguments.combine(left, joined(ranges[1]));
                host_->work.reducedBytes += left.bytes();
            }
            break;
        default: transfer(action);
        }
        ++next_;
        if (host_->engine->recorder().on() && action.round != 0) {
            recordIfEnded(action.round);
        }
    }
    if (!host_->stepwise || host_->work == work) {
        end();
    }
    return true;
}

void CollectiveCall::recordIfEnded(std::int32_t round) const {
    const std::int32_t following =
        next_ < plan_.actions.size() ? plan_.actions[next_].round : plan_.rounds + 1;
    if (following != round) {
        host_->engine->recorder().record(request.subject(), event::RoundEnded{round, following});
    }
}

void CollectiveCall::transfer(const Action& action) {
    const std::span<const Blocks> ranges = plan_.rangesOf(action);
    std::optional<TypedBuffer> data;
    if (ranges.size() <= 1) {
        data = ranges.empty() ? asBytes({}) : space(ranges[0]).joined(ranges[0].first, ranges[0].count);
    }
    Buffer staging = data ? Buffer() : stage(action);
    if (!data && !staging) {
        fail(TransferError::NoMemory, host_->engine->rank());
        return;
    }
    const TypedBuffer buffer = data ? *data : asBytes(staging.bytes());
    const Segment segment = buffer.segment();
    const bool sending = action.kind == Action::Kind::Send;
    const Rank peer = arguments.group->members[action.peer];
    const Tag tag = CollectiveTag::inRound(tag_, action.round);
    const ContextId context = kCollectiveContexts + arguments.group->context;
    const std::int64_t index = sending ? host_->sends++ : 0;
    Engine& engine = *host_->engine;
    if (sending) {
        ++messages_;
        ++host_->work.messages;
        sentBytes_ += segment.size();
        if (segment.isOneBlock() && engine.sendAtOnce({peer, tag, context, segment.block(), index}) != 0) {
            return;
        }
    } else if (data && segment.isOneBlock()) {
        if (Receipt receipt; engine.receiveAtOnce({context, peer, tag}, segment.block(), receipt)) {
            countReceived(receipt.status.bytes, segment.size(), peer);
            return;
        }
        if (!engine.watched()) {
            open_.push_back({&engine.receivePlain({{context, peer, tag}, segment, request.transfer.step})});
            return;
        }
    }
    const Transfer transfer{.peer = peer,
                            .tag = tag,
                            .context = context,
                            .buffer = segment,
                            .sendIndex = index,
                            .type = buffer.type,
                            .step = request.transfer.step,
                            .keepsPartialElement = segment.isOneBlock(),
                            .round = action.round,
                            .collectiveNumber = number_};
    open_.push_back({sending ? &engine.send(transfer) : &engine.receive(transfer),
                     sending || data ? nullptr : &action, std::move(staging)});
}

Buffer CollectiveCall::stage(const Action& action) {
    std::int64_t bytes = 0;
    for (const Blocks& range : plan_.rangesOf(action)) {
        for (std::int32_t index = range.first; index < range.first + range.count; ++index) {
            bytes += space(range).block(index).bytes();
        }
    }
    Buffer staging = Buffer::allocate(bytes);
    if (staging && action.kind == Action::Kind::Send) {
        copyStaged(action, staging.bytes());
    }
    return staging;
}

void CollectiveCall::copyStaged(const Action& action, std::span<std::byte> staging) {
    host_->work.copiedBytes += std::ssize(staging);
    for (const Blocks& range : plan_.rangesOf(action)) {
        for (std::int32_t index = range.first; index < range.first + range.count; ++index) {
            Segment block = space(range).block(index).segment();
            const std::span<std::byte> part =
                staging.first(std::min<std::int64_t>(block.size(), std::ssize(staging)));
            if (action.kind == Action::Kind::Send) {
                block.pack(part);
            } else {
                block.unpack(part);
            }
            staging = staging.subspan(part.size());
        }
    }
}

bool CollectiveCall::finishTransfers() {
    for (; finished_ < open_.size(); ++finished_) {
        const Open& open = open_[finished_];
        Request& own = *open.request;
        if (!own.complete()) {
            return false;
        }
        if (own.status.error != TransferError::None) {
            fail(own.status.error, own.transfer.peer);
        }
        if (own.kind == RequestKind::Receive) {
            countReceived(own.status.bytes, own.transfer.buffer.size(), own.transfer.peer);
            if (open.staged != nullptr) {
                copyStaged(*open.staged, open.staging.bytes().first(own.status.bytes));
            }
        }
        host_->engine->release(own);
    }
    open_.clear();
    finished_ = 0;
    return true;
}

void CollectiveCall::countReceived(std::int64_t bytes, std::int64_t expected, Rank sender) {
    ++host_->work.messages;
    request.status.bytes += bytes;
    // Other libraries let a short message pass where it is only stored.
    if (bytes < expected && (arguments.kind == Collective::Bcast || reduces(arguments.kind))) {
        fail(TransferError::TooShort, sender);
    }
}

void CollectiveCall::copy(const TypedBuffer& from, const TypedBuffer& to) {
    if (from.bytes() > to.bytes()) {
        fail(TransferError::Truncate, host_->engine->rank());
    } else if (from.origin != to.origin || from.program != to.program) {
        Segment source = from.segment();
        Segment target = to.segment();
        if (source.isOneBlock()) {
            target.unpack(source.block());
        } else if (target.isOneBlock()) {
            source.pack(target.block().first(source.size()));
        } else {
            copyStream(source, target, source.size());
        }
        host_->work.copiedBytes += source.size();
    }
}

void CollectiveCall::fail(TransferError error, Rank cause) {
    if (request.status.error == TransferError::None || error == TransferError::PeerLost) {
        request.status.error = error;
        request.status.source = cause;
    }
}

void CollectiveCall::end() {
    if (packsWhole_ && plan_.shape.place != plan_.shape.root && request.status.error == TransferError::None) {
        copy(spaces_[1]->whole(), arguments.output.whole());
    }
    request.state = RequestState::Complete;
    host_->engine->countCompletion();
    host_->engine->recorder().record(
        request.subject(),
        event::CollectiveEnded{request.status.error, messages_, sentBytes_, request.status.bytes});
}

Request* CollectiveCall::awaited() const {
    return finished_ < open_.size() ? open_[finished_].request : nullptr;
}

CollectiveResult CollectiveCall::result() const {
    const CollectiveGroup& group = *arguments.group;
    return {.step = request.transfer.step,
            .key = {group.context, group.members.front(), number_, starts_},
            .kind = arguments.kind,
            .form = arguments.form,
            .start = arguments.start,
            .algorithm = plan_.shape.algorithm,
            .reason = reason_,
            .ranks = group.size(),
            .rounds = plan_.rounds,
            .messages = messages_,
            .bytes = sentBytes_,
            .mostBytes = sentBytes_};
}

void CollectiveCall::recycle() {
    arguments.form = CollectiveForm::Plain;
    arguments.algorithm.reset();
    arguments.root = kNullRank;
    arguments.neighbors = nullptr;
    arguments.input.clear();
    arguments.output.clear();
    arguments.inPlace = false;
    arguments.reduce = ReduceOp::None;
    arguments.combine = nullptr;
    for (Buffer& memory : scratch_) {
        if (memory.size() > kMostScratchKept) {
            memory = {};
        }
    }
}

} // namespace rankscope
