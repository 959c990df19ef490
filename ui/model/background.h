// Work that the window must not wait for.
#pragma once

#include <QFutureWatcher>
#include <QtConcurrentRun>

namespace rankscope::ui {

/// Runs `work` on another thread, and then `done(its result)` on this one, unless `owner` is gone by then.
/// `work` must hold its own copy of all that it uses.
template <class Work, class Done>
void inBackground(QObject* owner, Work work, Done done) {
    auto result = std::make_shared<std::optional<std::invoke_result_t<Work>>>();
    auto* watcher = new QFutureWatcher<void>(owner);
    QObject::connect(watcher, &QFutureWatcherBase::finished, owner,
                     [watcher, result, done = std::move(done)] {
                         watcher->deleteLater();
                         done(std::move(**result));
                     });
    watcher->setFuture(QtConcurrent::run(
        std::function<void()>([result, work = std::move(work)] { result->emplace(work()); })));
}

} // namespace rankscope::ui
