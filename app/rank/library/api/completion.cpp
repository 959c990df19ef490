// Starting, waiting for, testing, cancelling and freeing requests.
#include "app/rank/library/generalized_request.h"
#include "app/rank/library/library.h"
#include "app/rank/mpi/checks/buffer_checker.h"

namespace rankscope::mpi {
namespace {

[[gnu::cold, gnu::noinline]] Refusal inStatus(int index, const MpiError& error) {
    return Refusal({ErrorClass::InStatus,
                    fmt::format("request {} has {}, as {}", index, className(codeOf(error)), error.what),
                    error.context});
}

enum class Mode : std::uint8_t { Wait, Test, Inspect };

/// The requests of one call.
class Batch {
public:
    /// `keeps`: the call only asks for statuses, and the requests stay as they are.
    Batch(Library& mpi, bool keeps) : mpi_(&mpi), keeps_(keeps) {}

    Outcome<> take(int count, MPI_Request* handles) {
        mpi_->rank->engine().flush(); // also if there turns out to be nothing to wait for
        RS_TRY(checkCount(count));
        RS_TRY(need(handles, count));
        handles_ = std::span(handles, count);
        checkArray("array of requests", handles, sizeof *handles, false);
        for (const MPI_Request& handle : handles_) {
            if (handle != MPI_REQUEST_NULL && mpi_->requests->find(handle) == nullptr) {
                RS_TRY(ofItem(handles, &handle - handles, mpi_->requests->active(handle)));
            }
        }
        return {};
    }

    /// For an array that has an item for each request. It may be null.
    void checkArray(const char* name, const void* items, std::int64_t itemBytes, bool written) const {
        if (mpi_->checker != nullptr && items != nullptr && handles_.size() > 1) [[unlikely]] {
            mpi_->checker->checkBytes(name, items, itemBytes * std::ssize(handles_), written);
        }
    }

    [[nodiscard]] bool anyActive() const {
        return std::ranges::any_of(handles_,
                                   [this](MPI_Request handle) { return active(handle) != nullptr; });
    }

    /// reachAll() and the next function block for a wait, and make progress once for a test. They return true
    /// if the call has something to finish.
    [[nodiscard]] bool reachAll(bool blocking) const {
        const auto allComplete = [this] {
            return std::ranges::all_of(
                handles_, [this](MPI_Request handle) { return active(handle) == nullptr || isDone(handle); });
        };
        return announce(blocking, Op::Wait, allComplete);
    }

    [[nodiscard]] bool reachAny(bool blocking, bool some) {
        Chooser* const chooser = mpi_->rank->chooser();
        if (chooser != nullptr && !blocking) [[unlikely]] {
            mpi_->rank->notePollTarget(pollTarget());
            if (!pick(*chooser, true)) {
                return false;
            }
        }
        const auto anyDone = [this] {
            return std::ranges::any_of(handles_, [this](MPI_Request handle) { return isDone(handle); });
        };
        if (!picked_.empty()) {
            mpi_->rank->announce(Op::Test);
        } else if (!announce(blocking, Op::Waitany, anyDone)) {
            return false;
        }
        while (blocking && !anyDone()) {
            mpi_->rank->awaitAny(listOpen());
        }
        for (bool more = chooser != nullptr; more && (some || picked_.empty());) {
            more = pick(*chooser, false);
        }
        return true;
    }

    /// Finishes the first that is complete, or the one that a schedule has picked.
    Outcome<> finishOne(int& index, MPI_Status* status) {
        for (index = 0; !gives(index);) {
            ++index;
        }
        mpi_->rank->notePicked(index);
        return finish(index, status);
    }

    Outcome<> finish(int index, MPI_Status* status) {
        RequestTable& requests = *mpi_->requests;
        if (keeps_) {
            return requests.inspect(handles_[index], status);
        }
        return requests.finishPlain(handles_.subspan(index, 1), status, false) == 1
                   ? Outcome<>()
                   : requests.finish(handles_[index], status);
    }

    /// With `indices`, finishes only the requests that are complete, and counts them in `done`.
    Outcome<> finishMany(MPI_Status* statuses, ListTarget indices, int& done) {
        Outcome<> outcome;
        done =
            indices.items == nullptr && !keeps_ ? mpi_->requests->finishPlain(handles_, statuses, true) : 0;
        for (int index = done; index < std::ssize(handles_); ++index) {
            if (indices.items != nullptr && !gives(index)) {
                continue;
            }
            if (indices.items != nullptr) {
                mpi_->rank->notePicked(index);
            }
            MPI_Status* const status = statuses != nullptr ? &statuses[done] : nullptr;
            const Outcome<> one = finish(index, status);
            if (status != nullptr) {
                status->MPI_ERROR = one ? MPI_SUCCESS : codeOf(one.error());
            }
            if (!one && outcome) {
                outcome = inStatus(index, one.error());
            }
            if (indices.items != nullptr) {
                indices.set(done, index);
            }
            ++done;
        }
        return outcome;
    }

private:
    /// A handle that stands twice in the array is gone the second time.
    [[nodiscard]] const UserRequest* active(MPI_Request handle) const {
        const UserRequest* request = mpi_->requests->find(handle);
        return request != nullptr && request->active ? request : nullptr;
    }
    [[nodiscard]] bool isDone(MPI_Request handle) const {
        return active(handle) != nullptr && active(handle)->complete();
    }

    [[nodiscard, gnu::noinline]] std::vector<Request*> listOpen() const {
        std::vector<Request*> open;
        for (const MPI_Request handle : handles_) {
            if (const UserRequest* request = active(handle)) {
                request->listOpen(open);
            }
        }
        return open;
    }

    template <class Reached>
    [[nodiscard]] bool announce(bool blocking, Op wait, Reached reached) const {
        if (!anyActive()) {
            return true;
        }
        if (!blocking &&
            !mpi_->rank->test(
                reached, [this] { return pollTarget(); }, mpi_->rank->chooser() != nullptr ? hash() : 0)) {
            return false;
        }
        mpi_->rank->announce(blocking ? wait : Op::Test);
        return true;
    }

    [[nodiscard]] std::uint64_t hash() const {
        std::uint64_t all = 0;
        for (const MPI_Request handle : handles_) {
            all = mixBits(all + 1, handle);
        }
        return all;
    }

    [[nodiscard, gnu::noinline]] control::PollTarget pollTarget() const {
        const std::vector<Request*> open = listOpen();
        return {open.empty() ? 0 : open.front()->id};
    }

    /// Has the schedule choose among the complete requests after those that it has picked. False if it finds
    /// none.
    [[gnu::noinline]] bool pick(Chooser& chooser, bool polls) {
        const std::int64_t first = picked_.empty() ? 0 : picked_.back() + 1;
        const std::span<const MPI_Request> rest = handles_.subspan(first);
        const auto isActive = [this](MPI_Request handle) { return active(handle) != nullptr; };
        if (std::ranges::none_of(rest, isActive)) {
            chooser.skipPick();
            return false;
        }
        const auto values = [&] {
            std::vector<std::int64_t> indices(picked_.empty() ? 0 : 1, kNoMorePicks);
            for (std::int64_t index = first; index < std::ssize(handles_); ++index) {
                indices.insert(indices.end(), isDone(handles_[index]) ? 1 : 0, index);
            }
            return indices;
        };
        const auto open = [&] {
            return std::ranges::any_of(
                rest, [&](MPI_Request handle) { return isActive(handle) && !isDone(handle); });
        };
        const std::int64_t index =
            chooser.pick(values, polls ? std::optional(control::PollTarget{hash()}) : std::nullopt, open)
                .value_or(kNoMorePicks);
        picked_.insert(picked_.end(), index != kNoMorePicks ? 1 : 0, index);
        return index != kNoMorePicks;
    }

    [[nodiscard]] bool gives(int index) const {
        return picked_.empty() ? isDone(handles_[index]) : std::ranges::binary_search(picked_, index);
    }

    Library* mpi_;
    bool keeps_;
    std::span<MPI_Request> handles_;
    std::vector<std::int64_t> picked_; ///< by a schedule, in rising order
};

/// Runs `body(batch)`.
template <class Body>
int callOnBatch(const Caller& caller, int count, MPI_Request* handles, Mode mode, Body body) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        Batch batch(mpi, mode == Mode::Inspect);
        RS_TRY(batch.take(count, handles));
        return body(batch);
    });
}

/// Whether a test fails, since none of its transfers is complete, even after a poll.
/// False leaves the test to the functions below. Programs that poll between small pieces of work make
/// millions of these.
bool failsAtOnce(const Caller& caller, int count, const MPI_Request* handles) {
    const PlainEntry entry(PlainEntry::running);
    if (!entry || handles == nullptr) {
        return false;
    }
    Library& mpi = *entry;
    if (!mpi.rank->beginPlainPoll(caller)) {
        return false;
    }
    bool any = false;
    for (const MPI_Request handle : std::span(handles, std::max(count, 0))) {
        const UserRequest* const request = mpi.requests->find(handle);
        if (request != nullptr ? request->engine == nullptr || request->engine->complete()
                               : handle != MPI_REQUEST_NULL) {
            return false;
        }
        any = any || request != nullptr;
    }
    return any && mpi.rank->plainPollFails();
}

/// A wait has no flag.
Outcome<> setFlag(Mode mode, int* flag, bool value) {
    return mode != Mode::Wait ? give(flag, value) : Outcome<>();
}

[[gnu::flatten, gnu::noinline]] int completeOne(const Caller& caller, MPI_Request* handle, Mode mode,
                                                int* flag, MPI_Status* status) {
    return callOnBatch(caller, 1, handle, mode, [&](Batch& batch) -> Outcome<> {
        RS_ASSIGN(MPI_Status* const target, wantedStatus(status));
        const bool reached = batch.reachAll(mode == Mode::Wait);
        RS_TRY(setFlag(mode, flag, reached));
        return reached ? batch.finish(0, target) : Outcome<>();
    });
}

[[gnu::flatten, gnu::noinline]] int completeAll(const Caller& caller, int count, MPI_Request* handles,
                                                Mode mode, int* flag, MPI_Status* statuses) {
    return callOnBatch(caller, count, handles, mode, [&](Batch& batch) -> Outcome<> {
        RS_ASSIGN(MPI_Status* const targets, count > 0 ? wantedStatus(statuses) : nullptr);
        batch.checkArray("array of statuses", targets, sizeof *targets, true);
        const bool reached = batch.reachAll(mode == Mode::Wait);
        RS_TRY(setFlag(mode, flag, reached));
        int done = 0;
        return reached ? batch.finishMany(targets, {}, done) : Outcome<>();
    });
}

[[gnu::flatten, gnu::noinline]] int completeAny(const Caller& caller, int count, MPI_Request* handles,
                                                int* index, Mode mode, int* flag, MPI_Status* status) {
    return callOnBatch(caller, count, handles, mode, [&](Batch& batch) -> Outcome<> {
        RS_ASSIGN(MPI_Status* const target, wantedStatus(status));
        RS_TRY(give(index, MPI_UNDEFINED));
        if (!batch.anyActive()) {
            giveEmptyStatus(target);
            return setFlag(mode, flag, true);
        }
        const bool reached = batch.reachAny(mode == Mode::Wait, false);
        RS_TRY(setFlag(mode, flag, reached));
        return reached ? batch.finishOne(*index, target) : Outcome<>();
    });
}

int completeSome(const Caller& caller, int count, MPI_Request* handles, Mode mode, int* done,
                 ListTarget indices, MPI_Status* statuses) {
    return callOnBatch(caller, count, handles, mode, [&](Batch& batch) -> Outcome<> {
        if (!batch.anyActive()) {
            return give(done, MPI_UNDEFINED);
        }
        RS_ASSIGN(MPI_Status* const targets, wantedStatus(statuses));
        RS_TRY(need(indices.items));
        RS_TRY(give(done, 0));
        return batch.reachAny(mode == Mode::Wait, true) ? batch.finishMany(targets, indices, *done)
                                                        : Outcome<>();
    });
}

/// Empty if the array is null.
std::vector<MPI_Request> copyOf(int count, List<int> handles) {
    std::vector<MPI_Request> copy(handles.items != nullptr ? std::max(count, 0) : 0);
    for (std::int64_t index = 0; index < std::ssize(copy); ++index) {
        copy[index] = handles[index];
    }
    return copy;
}

Outcome<GeneralizedRequest*> openGeneralized(Library& mpi, MPI_Request handle) {
    RS_ASSIGN(const UserRequest* const request, mpi.requests->at(handle));
    if (!awaitsProgram(*request)) {
        return refuse(ErrorClass::Request, "the request is not a generalized one, or is complete already");
    }
    return generalized(*request);
}

/// Calls a subroutine of Fortran.
template <class... Arguments>
int callSubroutine(AnyFunction function, Arguments... arguments) {
    int code = MPI_SUCCESS;
    reinterpret_cast<void (*)(Arguments..., int*)>(function)(arguments..., &code);
    return code;
}

int start(const Caller& caller, int count, MPI_Request* handles) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_ASSIGN(const std::span<MPI_Request> all, arrayOf(handles, count));
        for (const MPI_Request& handle : all) {
            RS_ASSIGN(UserRequest* const request,
                      ofItem(handles, &handle - handles, mpi.requests->at(handle)));
            if (!request->persistent || request->active) {
                return blaming({handle, false, handles, &handle - handles},
                               refuse(ErrorClass::Request, "the request is {}",
                                      request->persistent ? "active already" : "not persistent"));
            }
            RS_TRY(mpi.transfers->begin(*request));
        }
        return {};
    });
}

} // namespace

RS_MPI(Start, MPI_Request* request) {
    return start(caller, 1, request);
}

RS_MPI(Startall, int count, MPI_Request* requests) {
    return start(caller, count, requests);
}

RS_MPI(Wait, MPI_Request* request, MPI_Status* status) {
    return completeOne(caller, request, Mode::Wait, nullptr, status);
}

[[gnu::flatten]] RS_MPI(Test, MPI_Request* request, int* flag, MPI_Status* status) {
    if (flag != nullptr && status != nullptr && failsAtOnce(caller, 1, request)) {
        *flag = 0;
        return MPI_SUCCESS;
    }
    return completeOne(caller, request, Mode::Test, flag, status);
}

RS_MPI(Waitall, int count, MPI_Request* requests, MPI_Status* statuses) {
    return completeAll(caller, count, requests, Mode::Wait, nullptr, statuses);
}

[[gnu::flatten]] RS_MPI(Testall, int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
    if (flag != nullptr && statuses != nullptr && failsAtOnce(caller, count, requests)) {
        *flag = 0;
        return MPI_SUCCESS;
    }
    return completeAll(caller, count, requests, Mode::Test, flag, statuses);
}

RS_MPI(Waitany, int count, MPI_Request* requests, int* index, MPI_Status* status) {
    return completeAny(caller, count, requests, index, Mode::Wait, nullptr, status);
}

[[gnu::flatten]] RS_MPI(Testany, int count, MPI_Request* requests, int* index, int* flag,
                        MPI_Status* status) {
    if (index != nullptr && flag != nullptr && status != nullptr && failsAtOnce(caller, count, requests)) {
        *index = MPI_UNDEFINED;
        *flag = 0;
        return MPI_SUCCESS;
    }
    return completeAny(caller, count, requests, index, Mode::Test, flag, status);
}

RS_MPI(Waitsome, int count, MPI_Request* requests, int* done, ListTarget indices, MPI_Status* statuses) {
    return completeSome(caller, count, requests, Mode::Wait, done, indices, statuses);
}

RS_MPI(Testsome, int count, MPI_Request* requests, int* done, ListTarget indices, MPI_Status* statuses) {
    return completeSome(caller, count, requests, Mode::Test, done, indices, statuses);
}

RS_MPI(Request_get_status, MPI_Request request, int* flag, MPI_Status* status) {
    return completeOne(caller, &request, Mode::Inspect, flag, status);
}

RS_MPI(Request_get_status_all, int count, List<int> requests, int* flag, MPI_Status* statuses) {
    return completeAll(caller, count, copyOf(count, requests).data(), Mode::Inspect, flag, statuses);
}

RS_MPI(Request_get_status_any, int count, List<int> requests, int* index, int* flag, MPI_Status* status) {
    return completeAny(caller, count, copyOf(count, requests).data(), index, Mode::Inspect, flag, status);
}

RS_MPI(Request_get_status_some, int count, List<int> requests, int* done, ListTarget indices,
       MPI_Status* statuses) {
    return completeSome(caller, count, copyOf(count, requests).data(), Mode::Inspect, done, indices,
                        statuses);
}

RS_MPI(Grequest_start, QueryFunction query, FreeFunction free, CancelFunction cancel, void* extra,
       MPI_Request* request) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_TRY(need(request));
        const GeneralizedRequest::Functions functions{query, free, cancel, extra};
        return give(request, mpi.requests->add(std::make_unique<GeneralizedRequest>(functions)));
    });
}

RS_MPI(Grequest_complete, MPI_Request handle) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_ASSIGN(GeneralizedRequest* const request, openGeneralized(mpi, handle));
        mpi.rank->engine().countCompletion();
        Outcome<> outcome = request->markComplete();
        if (request->abandoned()) {
            mpi.requests->remove(handle);
        }
        return outcome;
    });
}

RS_MPI(MPII_Grequest_set_lang_f77, MPI_Request handle) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_ASSIGN(GeneralizedRequest* const request, openGeneralized(mpi, handle));
        request->functions.query.invoke = callSubroutine<void*, MPI_Status*>;
        request->functions.free.invoke = callSubroutine<void*>;
        request->functions.cancel.invoke = [](AnyFunction function, void* extra, int complete) {
            return callSubroutine(function, extra, &complete);
        };
        return {};
    });
}

RS_MPI(Cancel, MPI_Request* handle) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_TRY(need(handle));
        RS_ASSIGN(UserRequest* const request, mpi.requests->at(*handle));
        if (!request->active) {
            return refuse(ErrorClass::Request, "the request has not been started");
        }
        return mpi.transfers->cancel(*request);
    });
}

RS_MPI(Request_free, MPI_Request* handle) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_TRY(need(handle));
        return mpi.requests->free(*handle);
    });
}

} // namespace rankscope::mpi
