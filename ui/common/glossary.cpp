#include "ui/common/glossary.h"

#include <QCoreApplication>

namespace rankscope::ui {
namespace {

constexpr auto kTerms = std::to_array<Term>({
    {"rank", QT_TRANSLATE_NOOP("Glossary", "One of the processes of a run. Ranks are numbered from 0.")},
    {"request",
     QT_TRANSLATE_NOOP("Glossary",
                       "One send, receive or probe, from its start until its rank has taken its status.")},
    {"envelope",
     QT_TRANSLATE_NOOP("Glossary", "What a receive is matched by: the source, the tag and the context.")},
    {"tag", QT_TRANSLATE_NOOP("Glossary",
                              "A number that a sender puts on a message, and that a receive can ask for.")},
    {"eager",
     QT_TRANSLATE_NOOP("Glossary",
                       "The protocol that sends the data at once, whether or not a receive is waiting.")},
    {"rendezvous",
     QT_TRANSLATE_NOOP("Glossary",
                       "The protocol that asks first, and sends the data only when a receive has matched.")},
    {"single copy",
     QT_TRANSLATE_NOOP(
         "Glossary",
         "A rendezvous in shared memory whose receiver reads the data from the sender's buffer.")},
    {"posted queue",
     QT_TRANSLATE_NOOP("Glossary", "A rank's receives that no message has matched yet, oldest first.")},
    {"unexpected queue",
     QT_TRANSLATE_NOOP("Glossary",
                       "The messages that have reached a rank before a receive for them, oldest first.")},
    {"blocked",
     QT_TRANSLATE_NOOP("Glossary",
                       "A rank is blocked while its step cannot end before a request or a barrier does.")},
    {"block",
     QT_TRANSLATE_NOOP("Glossary", "A run of bytes that is contiguous both in the message and in memory.")},
    {"size", QT_TRANSLATE_NOOP("Glossary", "The bytes of data in one item of a datatype.")},
    {"extent",
     QT_TRANSLATE_NOOP("Glossary", "How far apart two items of a datatype lie in an array of them.")},
    {"IOV",
     QT_TRANSLATE_NOOP(
         "Glossary",
         "A list of pieces of memory, each an address and a length, that one read or write works through.")},
    {"load",
     QT_TRANSLATE_NOOP("Glossary",
                       "One filling of an IOV. A message with more blocks than iov_limit needs several.")},
    {"SRBuf", QT_TRANSLATE_NOOP("Glossary", "A staging buffer. Blocks too small to be worth an IOV entry "
                                            "each are packed into it, or unpacked from it.")},
    {"wire", QT_TRANSLATE_NOOP(
                 "Glossary", "The message as one stream of bytes, with the gaps of its datatype left out.")},
    {"carried",
     QT_TRANSLATE_NOOP(
         "Glossary",
         "The first bytes of an element that a load ended inside. They move to the front of the SRBuf.")},
    {"short read",
     QT_TRANSLATE_NOOP(
         "Glossary", "A read that brings less than was asked for. The IOV is trimmed, and read into again.")},
    {"token", QT_TRANSLATE_NOOP(
                  "Glossary",
                  "Leave to send one packet. The receiver gives it back when it has taken the packet in.")},
    {"RDMA", QT_TRANSLATE_NOOP(
                 "Glossary",
                 "The network card reads or writes the other rank's memory, with no part for that rank.")},
    {"window",
     QT_TRANSLATE_NOOP("Glossary",
                       "Memory of each rank that the others read and write with put, get and accumulate.")},
    {"epoch",
     QT_TRANSLATE_NOOP(
         "Glossary",
         "The stretch in which a rank may access a window: between two fences, or while it holds a lock.")},
    {"cursor", QT_TRANSLATE_NOOP("Glossary", "The event that all views show the run at.")},
    {"CONTEXT",
     QT_TRANSLATE_NOOP("Glossary", "Opens a connection, and says which run and rank it comes from.")},
    {"ACK", QT_TRANSLATE_NOOP("Glossary", "Accepts a connection.")},
    {"EAGER", QT_TRANSLATE_NOOP("Glossary", "A message's envelope, with its data right behind it.")},
    {"RNDV_REQUEST_TO_SEND",
     QT_TRANSLATE_NOOP("Glossary", "A message's envelope alone. The data waits at the sender.")},
    {"RNDV_CLEAR_TO_SEND",
     QT_TRANSLATE_NOOP("Glossary",
                       "Tells the sender that a receive has matched, so that the data may come.")},
    {"RNDV_DATA", QT_TRANSLATE_NOOP("Glossary", "The data of a rendezvous.")},
    {"RDMA_DATA_ACK", QT_TRANSLATE_NOOP("Glossary", "Tells the receiver that its window has been written.")},
    {"RDMA_REQUEST_DATA_ACK",
     QT_TRANSLATE_NOOP("Glossary", "Gives the sender the next window of the receiver's memory to write.")},
    {"RDMA_ACK",
     QT_TRANSLATE_NOOP("Glossary", "Tells the sender that the receiver is done with its memory.")},
    {"SYNC_ACK", QT_TRANSLATE_NOOP("Glossary", "Tells a synchronous sender that a receive has matched.")},
    {"CANCEL_REQUEST",
     QT_TRANSLATE_NOOP("Glossary", "Asks the receiver to drop a message that has not matched.")},
    {"CANCEL_REPLY", QT_TRANSLATE_NOOP("Glossary", "Says whether the message was dropped.")},
    {"CREDIT", QT_TRANSLATE_NOOP(
                   "Glossary", "Gives tokens or eager credit back, when no other packet is going that way.")},
    {"RDMA_READ", QT_TRANSLATE_NOOP("Glossary", "The receiver's card reads the sender's memory.")},
    {"RDMA_WRITE", QT_TRANSLATE_NOOP("Glossary", "The sender's card writes the receiver's memory.")},
    {"RMA_PUT", QT_TRANSLATE_NOOP("Glossary", "Data for the target to write into its window.")},
    {"RMA_GET", QT_TRANSLATE_NOOP("Glossary", "Asks the target for data of its window.")},
    {"RMA_ACCUMULATE", QT_TRANSLATE_NOOP("Glossary", "Data for the target to combine with its window.")},
    {"RMA_GET_ACCUMULATE",
     QT_TRANSLATE_NOOP("Glossary",
                       "Data to combine with the window. The target answers with what was there before.")},
    {"RMA_COMPARE_AND_SWAP",
     QT_TRANSLATE_NOOP(
         "Glossary", "A new value, and the one that it is to replace. The target answers with what it had.")},
    {"RMA_LAYOUT",
     QT_TRANSLATE_NOOP("Glossary", "Tells the target a datatype, which later accesses name by its slot.")},
    {"RMA_LOCK", QT_TRANSLATE_NOOP("Glossary", "Asks for the lock of the target's window.")},
    {"RMA_UNLOCK", QT_TRANSLATE_NOOP("Glossary", "Gives the lock back.")},
    {"RMA_FLUSH",
     QT_TRANSLATE_NOOP("Glossary", "Asks the target to say when it has served all earlier accesses.")},
    {"RMA_KEY_REQUEST",
     QT_TRANSLATE_NOOP("Glossary", "Asks where the target's window lies, before the first RDMA to it.")},
    {"RMA_DATA", QT_TRANSLATE_NOOP("Glossary", "What an access has fetched from the window.")},
    {"RMA_GRANT", QT_TRANSLATE_NOOP("Glossary", "Tells the origin that it now holds the lock.")},
    {"RMA_ACK", QT_TRANSLATE_NOOP("Glossary", "Tells the origin that its accesses have taken effect.")},
    {"RMA_KEY", QT_TRANSLATE_NOOP("Glossary", "The address and key of the target's window.")},
    {"RMA_POST", QT_TRANSLATE_NOOP("Glossary", "Tells an origin that the target has exposed its window.")},
    {"RMA_COMPLETE", QT_TRANSLATE_NOOP("Glossary", "Tells a target that the origin has ended its epoch.")},
    {"RMA_FENCE", QT_TRANSLATE_NOOP("Glossary", "One round of the barrier that ends a fence.")},
    {"created", QT_TRANSLATE_NOOP("Glossary", "The request has just begun.")},
    {"queued",
     QT_TRANSLATE_NOOP("Glossary", "The send has a packet that waits for its turn on the connection.")},
    {"sending", QT_TRANSLATE_NOOP("Glossary", "The send is writing its data.")},
    {"awaiting_clear_to_send",
     QT_TRANSLATE_NOOP("Glossary", "The send has sent its envelope, and waits for a receive to match it.")},
    {"awaiting_match",
     QT_TRANSLATE_NOOP("Glossary",
                       "The send has nothing more to write, but may not end before a receive matches.")},
    {"cancelling", QT_TRANSLATE_NOOP("Glossary", "The send lacks only the reply to its cancel request.")},
    {"posted", QT_TRANSLATE_NOOP("Glossary", "The receive waits for an envelope that it matches.")},
    {"matched", QT_TRANSLATE_NOOP("Glossary", "The receive has its envelope, and waits for the data.")},
    {"receiving", QT_TRANSLATE_NOOP("Glossary", "The receive is reading its data.")},
    {"probing", QT_TRANSLATE_NOOP("Glossary", "The probe waits for an envelope that it matches.")},
    {"complete", QT_TRANSLATE_NOOP("Glossary", "The request has its status.")},
});

} // namespace

std::span<const Term> glossary() {
    return kTerms;
}

QString meaningOf(std::string_view term) {
    const auto* found = std::ranges::find(kTerms, term, &Term::name);
    return found != kTerms.end() ? QCoreApplication::translate("Glossary", found->meaning) : QString();
}

} // namespace rankscope::ui
