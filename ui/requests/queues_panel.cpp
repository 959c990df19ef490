#include "ui/requests/queues_panel.h"

#include "ui/common/widgets.h"

#include <QHeaderView>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace rankscope::ui {
namespace {

constexpr std::size_t kEntriesListed = 20;
constexpr Rank kRanksListed = 256;

QString entryText(const Envelope& envelope, std::int64_t bytes) {
    return QueuesPanel::tr("from %1, %2, %3")
        .arg(qt(rankText(envelope.source)), qt(tagPhrase(envelope.tag, envelope.context)), bytesText(bytes));
}

} // namespace

QueuesPanel::QueuesPanel(Playback& playback)
    : playback_(&playback),
      list_(makeList("queues", {tr("Rank"), tr("Posted receives"), tr("Unexpected messages")}, 1)) {
    list_->header()->setSectionResizeMode(2, QHeaderView::Stretch);
    list_->setSelectionBehavior(QAbstractItemView::SelectItems);
    list_->setAccessibleName(tr("Queues"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 4);
    layout->addWidget(list_);
    connect(&playback, &Playback::momentChanged, this, [this] { refill(*list_, [this] { listQueues(); }); });
    connect(list_, &QTreeWidget::itemSelectionChanged, this, [this] {
        if (const auto cell = cells_.find({list_->currentIndex().row(), list_->currentColumn()});
            cell != cells_.end()) {
            playback_->select(cell->second);
        }
    });
}

void QueuesPanel::listQueues() {
    cells_.clear();
    const RunState& state = playback_->moment()->state;
    const RankView idle;
    const Rank ranks =
        playback_->recording() ? std::min(playback_->recording()->info().ranks, kRanksListed) : 0;
    for (Rank rank = 0; rank < ranks; ++rank) {
        const RankView& view = state.ranks.contains(rank) ? state.ranks.at(rank) : idle;
        const auto listed = [](const auto& queue, const auto& entryOf) {
            std::vector<Entry> entries;
            for (auto item = queue.begin(); item != queue.end() && entries.size() < kEntriesListed; ++item) {
                entries.push_back(entryOf(*item));
            }
            if (queue.size() != entries.size() || queue.empty()) {
                entries.push_back(
                    {queue.empty() ? tr("empty") : tr("… and %1 more").arg(queue.size() - entries.size())});
            }
            return entries;
        };
        const auto posted = [&](RequestId id) {
            const RequestView* request = state.request(rank, id);
            const event::RequestBegun begun = request != nullptr ? request->begun : event::RequestBegun{};
            return Entry{entryText({begun.context, begun.peer, begun.tag}, begun.bytes), Selection{rank, id}};
        };
        const auto unexpected = [&](const std::pair<const std::int64_t, MessageId>& arrival) {
            const MessageId id = arrival.second;
            const MessageView* message = state.message(id);
            return message != nullptr ? Entry{entryText(message->envelope, message->bytes),
                                              Selection{id.source, id.request, id}}
                                      : Entry{};
        };
        addRank(rank, {listed(view.posted, posted), listed(view.unexpected, unexpected)});
    }
}

void QueuesPanel::addRank(Rank rank, const std::array<std::vector<Entry>, 2>& queues) {
    const Selection& chosen = playback_->moment()->selection;
    for (std::size_t depth = 0; depth < std::max(queues[0].size(), queues[1].size()); ++depth) {
        auto* item = new QTreeWidgetItem(list_, {depth == 0 ? QString::number(rank) : QString()});
        for (const int column : {1, 2}) {
            const Entry entry = depth < queues[column - 1].size() ? queues[column - 1][depth] : Entry{};
            item->setText(column, entry.text);
            item->setToolTip(column, entry.text);
            item->setForeground(column, colour(entry.selection ? Ink::Text : Ink::Muted));
            if (!entry.selection) {
                continue;
            }
            cells_[{list_->topLevelItemCount() - 1, column}] = *entry.selection;
            if (entry.selection->rank == chosen.rank && entry.selection->request == chosen.request) {
                list_->setCurrentItem(item, column);
            }
        }
    }
}

} // namespace rankscope::ui
