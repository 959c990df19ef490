#include "core/engine/request.h"

namespace rankscope {

PacketHeader headerFor(const Request& send, PacketType type) {
    PacketHeader header{.type = type,
                        .context = send.transfer.context,
                        .dest = send.transfer.peer,
                        .tag = send.transfer.tag,
                        .bytes = send.messageBytes,
                        .length = carriesPayload(type) ? send.messageBytes : 0,
                        .sendIndex = send.sendIndex,
                        .senderRequest = send.id,
                        .receiverRequest = send.receiverRequest};
    header.set(PacketFlag::Synchronous, send.transfer.mode == SendMode::Synchronous);
    header.set(PacketFlag::Ready, send.transfer.mode == SendMode::Ready);
    return header;
}

PacketHeader answerFrom(const Request& receive, PacketType type) {
    return {.type = type,
            .context = receive.transfer.context,
            .dest = receive.message.source,
            .tag = receive.status.tag,
            .bytes = receive.messageBytes,
            .sendIndex = receive.sendIndex,
            .senderRequest = receive.message.request,
            .receiverRequest = receive.id};
}

} // namespace rankscope
