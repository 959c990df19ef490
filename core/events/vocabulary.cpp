#include "core/events/vocabulary.h"

namespace rankscope {

std::string rankText(Rank rank) {
    switch (rank) {
    case kAnySource: return "any";
    case kNullRank: return "null";
    default: return std::to_string(rank);
    }
}

std::string tagText(Tag tag) {
    return tag == kAnyTag ? "any" : std::to_string(tag);
}

std::string peerPhrase(Rank rank) {
    switch (rank) {
    case kAnySource: return "any rank";
    case kNullRank: return "the null process";
    default: return "rank " + std::to_string(rank);
    }
}

std::string tagPhrase(Tag tag, ContextId context) {
    return (tag == kAnyTag ? "any tag" : "tag " + std::to_string(tag)) +
           (context == 0 ? "" : " in context " + std::to_string(context));
}

} // namespace rankscope
