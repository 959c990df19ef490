#include "core/engine/request.h"

namespace rankscope {

PacketHeader headerFor(const Request& send, PacketType type) {
    PacketHeader header;
    header.type = type;
    header.context = send.transfer.context;
    header.dest = send.transfer.peer;
    header.tag = send.transfer.tag;
    header.bytes = send.messageBytes;
    header.length = carriesPayload(type) ? send.messageBytes : 0;
    header.sendIndex = send.sendIndex;
    header.senderRequest = send.id;
    header.receiverRequest = send.receiverRequest;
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
