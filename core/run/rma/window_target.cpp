#include "core/run/rma/window_target.h"

#include "core/base/checked.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

std::int64_t numberOf(const void* address) {
    return reinterpret_cast<std::intptr_t>(address);
}

/// Null if the memory is refused.
std::shared_ptr<Buffer> sharedBuffer(std::int64_t bytes) {
    Buffer memory = Buffer::allocate(bytes);
    return memory ? std::make_shared<Buffer>(std::move(memory)) : nullptr;
}

} // namespace

bool WindowTarget::attach(std::span<std::byte> memory) {
    const std::int64_t first = numberOf(memory.data());
    const auto after = attached_.lower_bound(first + std::ssize(memory));
    if (!memory.empty() && after != attached_.begin() &&
        std::prev(after)->first + std::prev(after)->second > first) {
        return false;
    }
    attached_.try_emplace(first, 0).first->second += std::ssize(memory);
    return true;
}

std::optional<std::int64_t> WindowTarget::detach(const void* address) {
    const auto entry = attached_.extract(numberOf(address));
    return entry ? std::optional(entry.mapped()) : std::nullopt;
}

bool WindowTarget::holds(std::int64_t first, std::int64_t size) const {
    if (setup_->flavor != WindowFlavor::Dynamic) {
        return first >= 0 && first + size <= std::ssize(setup_->memory);
    }
    auto region = attached_.upper_bound(first);
    if (region == attached_.begin()) {
        return false;
    }
    // Regions that follow each other without a gap count as one.
    std::int64_t end = (--region)->first;
    for (; region != attached_.end() && region->first == end && end < first + size; ++region) {
        end += region->second;
    }
    return end >= first + size;
}

std::optional<TypedBuffer> WindowTarget::locate(Client& client, std::int64_t bytes) {
    const std::int64_t displacement = client.header.sendIndex;
    TypedBuffer data = messages_->asBytes({});
    if (const std::shared_ptr<const Layout> layout = client.layout()) {
        data = {.program = &layout->program, .type = layout->type};
    }
    data.origin = originOf(setup_->memory.data(), -displacement);
    data.count = (bytes + data.program->size() - 1) / data.program->size();
    const std::optional<Span> span =
        Checked(displacement).valid() ? spanOf(data.program->type(), data.count) : std::nullopt;
    bool inside = span && holds(displacement + span->first, span->size);
    if (span && !inside && setup_->flavor == WindowFlavor::Dynamic) {
        inside = true;
        data.segment().gather(bytes, std::numeric_limits<std::int64_t>::max(), [&](Block block) {
            inside = inside && holds(displacement + block.offset, block.length);
        });
    }
    if (inside) {
        return data;
    }
    client.lost = AccessLoss::OutsideWindow;
    if (setup_->checked) {
        messages_->engine().recorder().record(
            {}, event::WindowRefused{messageOf(client.header), setup_->id, WindowFault::OutsideWindow,
                                     client.header.source, displacement + span.value_or(Span()).first,
                                     span ? span->size : bytes});
    }
    return std::nullopt;
}

bool WindowTarget::isWellFormed(const Client& client) const {
    const PacketHeader& header = client.header;
    const RmaOperand operand = client.operand();
    const std::span<const RmaElement> elements = messages_->types().elements;
    if (header.type == PacketType::RmaLayout) {
        return operand.layout >= 1 && operand.layout <= kLayoutSlots;
    }
    if (operand.layout > kLayoutSlots || (operand.layout != 0 && !client.layout()) ||
        !Checked(header.bytes).valid()) {
        return false;
    }
    switch (header.type) {
    case PacketType::RmaPut: return true;
    case PacketType::RmaGet: return header.bytes == sizeof(std::int64_t);
    case PacketType::RmaAccumulate:
    case PacketType::RmaGetAccumulate:
        return operand.element < elements.size() &&
               elements[operand.element].has(static_cast<ReduceOp>(operand.reduce)) &&
               header.bytes % elements[operand.element].program->size() == 0;
    case PacketType::RmaCompareAndSwap: return operand.layout == 0 && header.bytes % 2 == 0;
    case PacketType::RmaUnlock: return holders_ > 0;
    default: return header.bytes == 0;
    }
}

Result<Request*> WindowTarget::accept(const PacketHeader& header) {
    Client& client = clients_[header.source];
    client.header = header;
    client.payload.reset();
    if (!isWellFormed(client)) {
        return protocolError(header, "asks what no window can do");
    }
    const RmaMessage message{header.type, setup_->id, header.source, 0, header.sendIndex};
    if (header.type == PacketType::RmaPut) {
        // The engine discards what a receive has no room for.
        return &messages_->receive(message, locate(client, header.bytes).value_or(messages_->asBytes({})));
    }
    if (header.bytes > std::ssize(client.small)) {
        client.payload = sharedBuffer(header.bytes);
        if (!client.payload) {
            return unavailable(
                fmt::format("no memory for the {} of an accumulate", formatBytes(header.bytes)),
                "Accumulate in smaller parts.");
        }
    }
    return &messages_->receive(message, messages_->asBytes(client.data()));
}

void WindowTarget::serve(Request& receive) {
    Client& client = clients_.at(receive.transfer.peer);
    switch (client.header.type) {
    case PacketType::RmaPut:
        if (receive.status.error == TransferError::NoMemory) {
            client.lost = AccessLoss::NoMemory;
        }
        break;
    case PacketType::RmaGet: serveGet(client); break;
    case PacketType::RmaLayout: {
        // The access that names a damaged layout is a protocol error.
        std::optional<Layout> layout = decodeLayout(client.data());
        client.layouts[client.operand().layout - 1] =
            layout ? std::make_shared<const Layout>(std::move(*layout)) : nullptr;
        break;
    }
    case PacketType::RmaLock: lock({client.header.source, client.operand().exclusive}); break;
    case PacketType::RmaUnlock: unlock(client.header.source); [[fallthrough]];
    case PacketType::RmaFlush: acknowledge(client); break;
    case PacketType::RmaKeyRequest: serveKey(client); break;
    default: serveAtomic(client);
    }
    client.payload.reset();
    receive.detached = true;
    messages_->release(receive);
}

void WindowTarget::serveGet(Client& client) {
    const auto asked = static_cast<std::int64_t>(loadLittleEndian(client.data()));
    const std::int64_t bytes = std::clamp<std::int64_t>(asked, 0, Checked::kLimit);
    const std::optional<TypedBuffer> data = locate(client, bytes);
    // MPI_NO_OP must not see half of a later accumulate.
    if (!data || data->bytes() != bytes || static_cast<ReduceOp>(client.operand().reduce) == ReduceOp::NoOp) {
        answerWithCopy(client, data, bytes);
    } else {
        messages_->tell(answer(PacketType::RmaData, client), *data, client.layout());
    }
}

void WindowTarget::answerWithCopy(const Client& client, const std::optional<TypedBuffer>& data,
                                  std::int64_t bytes) {
    const std::shared_ptr<Buffer> copy = data ? sharedBuffer(bytes) : nullptr;
    if (copy && data) {
        data->segment().pack(copy->bytes());
    }
    messages_->tell(answer(PacketType::RmaData, client),
                    messages_->asBytes(copy ? copy->bytes() : ByteView()), copy);
}

void WindowTarget::serveAtomic(Client& client) {
    const bool swaps = client.header.type == PacketType::RmaCompareAndSwap;
    const ByteView operands = client.data().first(client.header.bytes / (swaps ? 2 : 1));
    const std::optional<TypedBuffer> data = locate(client, std::ssize(operands));
    if (client.header.type != PacketType::RmaAccumulate) {
        answerWithCopy(client, data, std::ssize(operands));
    }
    if (!data) {
        return;
    }
    auto op = static_cast<ReduceOp>(client.operand().reduce);
    if (swaps) {
        op = std::ranges::equal(data->segment().block(), client.data().last(operands.size()))
                 ? ReduceOp::Replace
                 : ReduceOp::NoOp;
    }
    accumulate(swaps ? RmaElement() : messages_->types().elements[client.operand().element], op, operands,
               data->segment());
    if (setup_->recorded) {
        messages_->engine().recorder().record({}, event::Accumulated{messageOf(client.header), setup_->id,
                                                                     client.header.sendIndex,
                                                                     std::ssize(operands), op});
    }
}

void WindowTarget::serveKey(const Client& client) {
    RemoteMemory* const rdma = messages_->engine().rdma();
    const std::optional<RemoteRange> range =
        rdma != nullptr ? rdma->openWindow(setup_->id, setup_->memory) : std::nullopt;
    const auto key = std::make_shared<const Bytes>(range ? rdmaBody(*range) : Bytes());
    messages_->tell(answer(PacketType::RmaKey, client), messages_->asBytes(*key), key);
}

std::optional<AccessLoss> WindowTarget::takeLoss(Rank origin) {
    const auto client = clients_.find(origin);
    return client != clients_.end() ? std::exchange(client->second.lost, std::nullopt) : std::nullopt;
}

void WindowTarget::acknowledge(Client& client) {
    const std::optional<AccessLoss> lost = std::exchange(client.lost, std::nullopt);
    const auto cause = lost ? std::make_shared<const Bytes>(1, static_cast<std::byte>(*lost)) : nullptr;
    messages_->tell(answer(PacketType::RmaAck, client), messages_->asBytes(cause ? *cause : ByteView()),
                    cause);
}

void WindowTarget::recordLock(LockChange change, const LockRequest& request) const {
    messages_->engine().recorder().record(
        {}, event::LockChanged{setup_->id, change, request.origin, request.exclusive});
}

void WindowTarget::lock(const LockRequest& request) {
    if (waiting_.empty() && canGrant(request) && !takesTurns()) {
        grant(request);
    } else {
        waiting_.push_back(request);
        recordLock(LockChange::Queued, request);
    }
}

void WindowTarget::grant(const LockRequest& request) {
    ++holders_;
    exclusive_ = request.exclusive;
    recordLock(LockChange::Granted, request);
    messages_->tell({PacketType::RmaGrant, setup_->id, request.origin});
}

void WindowTarget::grantTo(Rank origin) {
    const auto request = std::ranges::find(waiting_, origin, &LockRequest::origin);
    const LockRequest granted = *request;
    waiting_.erase(request);
    grant(granted);
}

std::vector<Offer> WindowTarget::offers() const {
    std::vector<Offer> offers;
    for (const LockRequest& request : waiting_) {
        if (canGrant(request)) {
            offers.push_back({.value = request.origin, .point = setup_->id, .exclusive = request.exclusive});
        }
    }
    return offers;
}

void WindowTarget::unlock(Rank origin) {
    --holders_;
    recordLock(LockChange::Released, {origin, exclusive_});
    for (; !waiting_.empty() && canGrant(waiting_.front()) && !takesTurns(); waiting_.pop_front()) {
        grant(waiting_.front());
    }
}

} // namespace rankscope
