#include "ui/common/key_actions.h"

#include "core/analysis/explain.h"
#include "core/report/event_keys.h"
#include "ui/common/menus.h"
#include "ui/common/widgets.h"

#include <QAbstractItemView>
#include <QCoreApplication>
#include <QMenu>

#include <fmt/format.h>

namespace rankscope::ui {
namespace {

struct KeyActions {
    Q_DECLARE_TR_FUNCTIONS(KeyActions)
};

/// `find` reads the recording in the background, and `write` makes the lab's new text of what it has found.
template <class Find, class Write>
void writeKeys(Session& session, std::int64_t index, const QString& what, Find find, const Write& write) {
    const auto take = [&session, what, write, recording = session.playback.recording()](const auto& found) {
        if (recording != session.playback.recording()) {
            return;
        }
        const Result<std::string> text =
            found ? write(session.document.source().text, *found) : ErrorValue(found.error());
        if (!text) {
            emit session.failed(text.error());
            return;
        }
        session.document.editKeys(text, what);
        emit session.announced(KeyActions::tr("Added %1. It is under Settings, in Build.").arg(what));
    };
    inBackground(&session, jobOf([recording = session.playback.recording(), index,
                                  find](Progress* progress) { return find(*recording, index, progress); },
                                 take));
}

/// Whether the step of that number is still the one that was run.
bool isAsRecorded(const Session& session, StepNumber step) {
    const auto stepIn = [step](const std::string& text) {
        const std::vector<WrittenStep> steps = writtenSteps(text).value_or(std::vector<WrittenStep>());
        auto values = step <= std::ssize(steps) ? steps[step - 1].values : decltype(WrittenStep::values)();
        values.erase("expect");
        return values;
    };
    return stepIn(session.document.source().text) == stepIn(session.playback.recording()->info().labText);
}

void addExpect(QMenu& menu, Session& session, std::int64_t index, StepNumber step) {
    const auto write = [step](std::string text, const Assignments& fields) -> Result<std::string> {
        RS_ASSIGN(const std::vector<WrittenStep> steps, writtenSteps(text));
        for (const auto& [key, value] : step <= std::ssize(steps) ? fields : Assignments()) {
            RS_ASSIGN(text, setKey(text, steps[step - 1].path() / "expect" / key, value));
        }
        return text;
    };
    menu.addAction(KeyActions::tr("&Expect this"), &session,
                   [=, &session] {
                       writeKeys(session, index, KeyActions::tr("the expectation of step %1").arg(step),
                                 expectationFor, write);
                   })
        ->setEnabled(isAsRecorded(session, step));
}

void addFault(QMenu& menu, Session& session, std::int64_t index) {
    QMenu* kinds = menu.addMenu(KeyActions::tr("Fa&ult here"));
    for (const FaultKind kind : valuesOf<FaultKind>()) {
        const auto write = [kind](const std::string& text, const Assignments& place) {
            Assignments keys = usualKeysOf(kind);
            keys.insert(keys.begin() + 1, place.begin(), place.end());
            return appendItem(text, {"faults"}, keys);
        };
        kinds->addAction(qt(nameOf(kind)), &session, [=, &session] {
            writeKeys(session, index,
                      KeyActions::tr("a %1 fault at event %2").arg(qt(nameOf(kind))).arg(index + 1),
                      faultPlaceFor, write);
        });
    }
}

void addStop(QMenu& menu, Session& session, std::int64_t index, const Event& event) {
    const auto write = [sentence = fmt::format("**Rank {}.** {}", event.rank, explain(event))](
                           const std::string& text, const std::string& filter) {
        return appendItem(text, {"stops"}, {{"at", filter}, {"text", sentence}});
    };
    menu.addAction(KeyActions::tr("St&op here"), &session, [=, &session] {
        writeKeys(session, index, KeyActions::tr("a stop at event %1").arg(index + 1), stopFilterFor, write);
    });
}

} // namespace

void addKeyActions(QMenu& menu, Session& session, std::int64_t index) {
    const std::shared_ptr<const Recording> recording = session.playback.recording();
    const std::shared_ptr<const Lab> lab = session.document.lab();
    if (!lab || !recording || recording->info().workload() != WorkloadKind::Lab || index < 0 ||
        index >= recording->eventCount()) {
        return;
    }
    const Result<EventBatch> batch = recording->batchAt(index);
    if (!batch) {
        emit session.failed(batch.error());
        return;
    }
    const Event& event = batch->records[index - batch->first].event;
    if (const StepNumber step = event.subject.step; event.subject.request != 0 && step > 0 &&
                                                    step <= std::ssize(lab->steps) &&
                                                    beginsRequests(lab->step(step).op)) {
        addExpect(menu, session, index, step);
    }
    if (canStrikeAt(event)) {
        addFault(menu, session, index);
    }
    addStop(menu, session, index, event);
    menu.addSeparator();
}

void addItemMenuWithKeys(QAbstractItemView& view, Session& session) {
    addItemMenu(view, session.playback, [&session](QMenu& menu, const QModelIndex& item) {
        if (const QVariant index = item.siblingAtColumn(0).data(kEventRole); index.isValid()) {
            addKeyActions(menu, session, index.toLongLong());
        }
    });
}

} // namespace rankscope::ui
