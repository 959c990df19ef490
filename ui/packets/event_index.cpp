#include "ui/packets/event_index.h"

namespace rankscope::ui {
namespace {

/// Rows appear in portions, so that the first are there at once.
constexpr std::int64_t kEventsPerPortion = 400'000;

/// The window's own thread reads a stretch to show a row of it.
constexpr std::int64_t kEventsPerStretch = 512;

constexpr qsizetype kRowsCached = 16'384;

} // namespace

EventIndex::EventIndex(Playback& playback, Listing listing)
    : playback_(&playback), choice_{listing}, cache_(kRowsCached) {
    connect(&playback, &Playback::recordingChanged, this, &EventIndex::restart);
    connect(&playback, &Playback::listingChanged, this, &EventIndex::restart);
    connect(&playback, &Playback::grew, this, &EventIndex::countMore);
    restart();
}

void EventIndex::setWanted(bool wanted) {
    wanted_ = wanted;
    countMore();
}

double EventIndex::shareCounted() const {
    const std::int64_t events = playback_->eventCount();
    return events == 0 ? 1 : static_cast<double>(count_.events) / static_cast<double>(events);
}

void EventIndex::restart() {
    job_.cancel();
    choice_ = {choice_.listing, playback_->showsInternal(), playback_->filter()};
    count_ = {};
    cache_.clear();
    emit emptied();
    countMore();
}

void EventIndex::countMore() {
    if (!wanted_ || count_.events >= playback_->eventCount()) {
        return;
    }
    const Count from{{}, count_.events, count_.rows, count_.listed};
    const std::int64_t last = std::min(playback_->eventCount(), from.events + kEventsPerPortion);
    const auto count = [recording = playback_->recording(), choice = choice_, from,
                        last](Progress* progress) -> Result<Count> {
        Count more = from;
        const auto take = [&](std::int64_t index, const Event& event, ByteView) {
            if (!choice.lists(event)) {
                return;
            }
            if (choice.filter.matches(event)) {
                if (more.stretches.empty() || index - more.stretches.back().firstEvent >= kEventsPerStretch) {
                    more.stretches.push_back({index, index, more.rows, more.listed});
                }
                more.stretches.back().lastEvent = index + 1;
                ++more.rows;
            }
            ++more.listed;
        };
        RS_TRY(recording->scan(from.events, last, progress, take));
        more.events = last;
        return more;
    };
    job_.ask(jobOf(count, [this](const Result<Count>& more) {
        if (!more) {
            job_.cancel();
            emit playback_->failed(more.error());
            return;
        }
        count_.stretches.insert(count_.stretches.end(), more->stretches.begin(), more->stretches.end());
        count_ = {std::move(count_.stretches), more->events, more->rows, more->listed};
        job_.cancel(); // one that waits would count the same events again
        countMore();
        emit grew();
    }));
}

const std::vector<EventIndex::Row>& EventIndex::rowsOf(const Stretch& stretch) const {
    if (const std::vector<Row>* cached = cache_.object(stretch.firstEvent)) {
        return *cached;
    }
    std::vector<Row> rows;
    std::int64_t listed = stretch.firstListed;
    const auto take = [&](std::int64_t index, const Event& event, ByteView) {
        if (choice_.lists(event)) {
            if (choice_.filter.matches(event)) {
                rows.push_back({index, listed, event});
            }
            ++listed;
        }
    };
    if (const Result<> read =
            playback_->recording()->scan(stretch.firstEvent, stretch.lastEvent, nullptr, take);
        !read) {
        // Not from inside a paint.
        QTimer::singleShot(0, playback_,
                           [playback = playback_, read] { emit playback->failed(read.error()); });
    }
    const qsizetype cost = std::ssize(rows) + 1;
    cache_.insert(stretch.firstEvent, new std::vector(std::move(rows)), cost);
    return *cache_.object(stretch.firstEvent);
}

std::optional<EventIndex::Row> EventIndex::rowAt(std::int64_t row) const {
    if (row < 0 || row >= count_.rows) {
        return std::nullopt;
    }
    const Stretch& stretch = *(std::ranges::upper_bound(count_.stretches, row, {}, &Stretch::firstRow) - 1);
    const std::vector<Row>& rows = rowsOf(stretch);
    return row - stretch.firstRow < std::ssize(rows) ? std::optional(rows[row - stretch.firstRow])
                                                     : std::nullopt;
}

std::int64_t EventIndex::rowUpTo(std::int64_t event) const {
    const auto after = std::ranges::upper_bound(count_.stretches, event, {}, &Stretch::firstEvent);
    if (after == count_.stretches.begin()) {
        return -1;
    }
    const std::vector<Row>& rows = rowsOf(*(after - 1));
    return (after - 1)->firstRow + (std::ranges::upper_bound(rows, event, {}, &Row::index) - rows.begin()) -
           1;
}

} // namespace rankscope::ui
