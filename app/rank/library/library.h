// MPI's functions over app/rank/mpi, for all binary interfaces: the tables that turn handles into objects,
// which MPI makes global, and the frame around each function.
#pragma once

#include "app/rank/library/datatype_table.h"
#include "app/rank/library/error_codes.h"
#include "app/rank/library/request_table.h"
#include "app/rank/mpi/communicator_factory.h"
#include "app/rank/mpi/files/program_file.h"
#include "app/rank/mpi/program_window.h"
#include "app/rank/mpi/python_stacks.h"

#include <mpi_functions.h>

#include <thread>

namespace rankscope::mpi {

/// Keys and values, in the order in which the keys were set.
using Info = std::vector<std::pair<std::string, std::string>>;

/// What a program has added to MPI's error codes.
struct OwnError {
    int errorClass = 0;
    std::string text;
    bool removed = false;
};

/// The code of the first OwnError. MPI_ERR_LASTCODE lies just below.
inline constexpr int kFirstOwnError = MPI_ERR_LASTCODE + 1;

/// A reduction that the program has defined.
struct UserOp {
    UserFunction function;
    bool commutes = true;
    std::shared_ptr<void> extra; ///< the program's state, with its destructor
};

/// An error handler that the program has defined.
struct UserHandler {
    ErrorHandler function;
    void* extra = nullptr;
    Kind owner = Kind::Comm;  ///< the kind of object that it is for
    std::int64_t handles = 1; ///< that the program has yet to free
};

struct WindowEntry {
    std::unique_ptr<ProgramWindow> window;
    MPI_Errhandler errorHandler = MPI_ERRORS_ARE_FATAL;
    std::string name;
    Info hints;
    Attributes attributes;
    std::map<int, AttributeValue> predefinedAttributes; ///< by key
};

/// MPICH's MPI_File is a pointer, and the library's handle an int like the others.
using FileHandle = int;
inline constexpr FileHandle kNullFile = 0;

struct FileEntry {
    std::unique_ptr<ProgramFile> file;
    MPI_Errhandler errorHandler = MPI_ERRORS_RETURN;
    int mode = 0;
    std::unique_ptr<CompoundRequest> split; ///< the split collective that has begun
    std::pair<bool, Positioning> splitForm; ///< whether that writes, and where
};

inline constexpr const char* kSplitIsOpen = "the file has a split collective that has not been ended";

inline Refusal refuseSplit(const char* why) {
    return Refusal({.errorClass = ErrorClass::Io, .what = why, .cause = LossCause::InvalidArgument});
}

struct KeyCallbacks;

/// What an attribute key's handle stands for. The handle stays taken for as long as the key lives.
struct KeyEntry {
    std::weak_ptr<Key> key;
    std::shared_ptr<Key> held; ///< until the program frees it
    std::shared_ptr<KeyCallbacks> callbacks;
};

struct Library : Pinned {
    Outcome<CommPointer> comm(MPI_Comm handle);

    /// Returns null if no communicator has this handle.
    const CommPointer* findComm(MPI_Comm handle) {
        return handle == MPI_COMM_WORLD ? &world : comms.find(handle);
    }

    /// MPI_COMM_NULL if the program has freed it.
    [[nodiscard]] MPI_Comm commWith(ContextId context) const;

    /// An info object that a call takes as hints. For MPI_INFO_NULL there are none.
    Outcome<const Info*> hints(MPI_Info handle);

    Outcome<const Group*> group(MPI_Group handle);
    MPI_Group handleFor(Group group);

    /// Splits `parent` as MPI_Comm_split does. Null for MPI_UNDEFINED.
    Outcome<CommPointer> split(const CommPointer& parent, int colour, int key, MPI_Comm* handle);

    /// The number that the program's binary interface has for one of the library's.
    [[nodiscard]] int outward(Kind kind, int value) const {
        return interface != nullptr ? interface->outward(kind, value) : value;
    }

    /// Calls `visit(its kind as in functions.txt, the table)` for each table of handles. It needs MPI_Init to
    /// have been called.
    template <class Visit>
    void forEachTable(Visit visit) {
        visit("Comm", comms);
        visit("Datatype", types.derived());
        visit("Group", groups);
        visit("Op", userOps);
        visit("Info", infos);
        visit("Errhandler", handlers);
        visit("key", keys);
        visit("Request", requests->handles());
        visit("Message", messages);
        visit("Win", windows);
        visit("File", files);
    }

    EntryLock lock;
    std::unique_ptr<PythonStacks> python = PythonStacks::find();
    const Interface* interface = nullptr; ///< that MPI_Init was called through
    ProgramRank* rank = nullptr;          ///< from MPI_Init on
    BufferChecker* checker = nullptr;     ///< likewise, unless under --check off
    std::atomic<bool> initialized = false;
    std::atomic<bool> finalized = false;
    std::optional<PointToPoint> transfers;
    std::optional<RequestTable> requests;
    std::optional<CommunicatorFactory> commFactory;
    CommPointer world;
    CommPointer self;

    int threadLevel = MPI_THREAD_SINGLE;
    std::thread::id mainThread;

    DatatypeTable types;
    HandleTable<CommPointer> comms{0x84000000, ErrorClass::Comm, "communicator"};
    HandleTable<Group> groups{0x88000000, ErrorClass::Group, "group"};
    HandleTable<UserHandler> handlers{0x94000000, ErrorClass::Arg, "error handler"};
    HandleTable<UserOp> userOps{0x98000000, ErrorClass::Op, "operation"};
    HandleTable<Info> infos{0x9c000000, ErrorClass::Info, "info object"};
    HandleTable<KeyEntry> keys{0xa4000000, ErrorClass::Keyval, "attribute key"};
    HandleTable<Operation> messages{0xec000000, ErrorClass::Request, "message"};
    HandleTable<WindowEntry> windows{0xa0000000, ErrorClass::Win, "window"};
    HandleTable<FileEntry> files{0x90000000, ErrorClass::File, "file"};
    MPI_Errhandler fileHandler = MPI_ERRORS_RETURN; ///< that of MPI_FILE_NULL, which new files get
    std::vector<Representation> representations{{}, {"internal"}, Representation::external32()};
    std::map<std::pair<Combiner, std::vector<int>>, TypePointer> fortranKinds; ///< by combiner and arguments
    Info environment; ///< MPI_INFO_ENV, once it has been looked at
    std::vector<OwnError> ownErrors;
    std::map<int, AttributeValue> predefinedAttributes; ///< by key
};

Library& library();

/// Gives the error to the handler of `comm` or of the error's own communicator, or else to that of
/// MPI_COMM_SELF or MPI_COMM_WORLD. Returns its code if the handler returns.
[[gnu::cold, gnu::noinline]] int raise(const Caller& caller, MPI_Comm comm, const MpiError& error);

/// Gives it to that handler, which gets `object`.
[[gnu::cold, gnu::noinline]] int raiseWith(const Caller& caller, MPI_Errhandler handler, int object,
                                           const MpiError& error);

/// Ends the run, even before MPI_Init. See ProgramRank::abort.
[[noreturn]] void endRun(const Caller& caller, int status, const std::string& deed, const std::string& reason,
                         const event::RankLost& detail = {});

/// Holds the lock and marks the call for as long as it lives.
class Entry : Pinned {
public:
    /// Unless `anyTime`, a call before MPI_Init or after MPI_Finalize ends the run.
    Entry(const Caller& caller, bool anyTime);
    ~Entry();

    Library& mpi;

private:
    Call call_;

    Call* outer_ = nullptr;
};

/// A lighter Entry for plain sends, receives and tests. It has no Call, so what it guards must neither wait
/// nor fail.
class PlainEntry : Pinned {
public:
    /// It is false while the gate is null, and for a thread that would have to queue.
    explicit PlainEntry(const std::atomic<Library*>& gate) : mpi_(gate.load(std::memory_order_relaxed)) {
        mpi_ = mpi_ != nullptr && mpi_->lock.enterByFlag() ? mpi_ : nullptr;
    }
    ~PlainEntry() {
        if (mpi_ != nullptr) {
            mpi_->lock.leave();
        }
    }

    explicit operator bool() const { return mpi_ != nullptr; }
    Library& operator*() const { return *mpi_; }

    // NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): MPI's state is global
    /// The library, from MPI_Init to MPI_Finalize, unless the program is in Python. The second is null if
    /// there are events, checks or faults.
    static inline std::atomic<Library*> running = nullptr;
    static inline std::atomic<Library*> unwatched = nullptr;
    // NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

private:
    Library* mpi_;
};

/// Runs `body(library)`, which gives an Outcome<>.
template <class Body>
int call(const Caller& caller, Body body, bool anyTime = false) {
    const Entry entry(caller, anyTime);
    const Outcome<> outcome = body(entry.mpi);
    return outcome ? MPI_SUCCESS : raise(caller, MPI_COMM_NULL, outcome.error());
}

template <class Body>
int callAnyTime(const Caller& caller, Body body) {
    return call(caller, body, true);
}

/// Wraps the few calls that a thread may make while another is in the library. They take the lock only to
/// report an error.
template <class Body>
int callFromAnyThread(const Caller& caller, Body body, bool anyTime) {
    Library& mpi = library();
    const bool inTime = anyTime || (mpi.initialized && !mpi.finalized);
    return inTime && body(mpi) ? MPI_SUCCESS : call(caller, body, anyTime);
}

/// Runs `body(library, communicator)`.
template <class Body>
int callOn(const Caller& caller, MPI_Comm handle, Body body) {
    const Entry entry(caller, false);
    const Outcome<CommPointer> comm = entry.mpi.comm(handle);
    const Outcome<> outcome = comm ? body(entry.mpi, *comm) : Refusal(comm.error());
    return outcome ? MPI_SUCCESS : raise(caller, handle, outcome.error());
}

/// Runs `body(library, the window's entry)`.
template <class Body>
int callOnWindow(const Caller& caller, MPI_Win handle, Body body) {
    const Entry entry(caller, false);
    const Outcome<WindowEntry*> found = entry.mpi.windows.at(handle);
    if (!found) {
        return raise(caller, MPI_COMM_NULL, found.error());
    }
    const MPI_Errhandler handler = (*found)->errorHandler;
    const Outcome<> outcome = body(entry.mpi, **found);
    return outcome ? MPI_SUCCESS : raiseWith(caller, handler, handle, outcome.error());
}

/// Files return their errors by default, and few programs look. So one that is the program's own mistake is a
/// warning.
void warnOfReturned(const Caller& caller, const MpiError& error);

/// Runs `body(library)`, whose errors go to the handler of the file, or of MPI_FILE_NULL if there is no such
/// file.
template <class Body>
int callAsFile(const Caller& caller, FileHandle handle, Body body) {
    const Entry entry(caller, false);
    const FileEntry* const found = entry.mpi.files.find(handle);
    const MPI_Errhandler handler = found != nullptr ? found->errorHandler : entry.mpi.fileHandler;
    const Outcome<> outcome = body(entry.mpi);
    if (!outcome && handler == MPI_ERRORS_RETURN) {
        warnOfReturned(caller, outcome.error());
    }
    return outcome ? MPI_SUCCESS : raiseWith(caller, handler, handle, outcome.error());
}

/// Runs `body(library, the file's entry)`.
template <class Body>
int callOnFile(const Caller& caller, FileHandle handle, Body body) {
    return callAsFile(caller, handle, [&](Library& mpi) -> Outcome<> {
        RS_ASSIGN(FileEntry* const found, mpi.files.at(handle));
        return body(mpi, *found);
    });
}

/// Runs `body(library, datatype)`.
template <class Body>
int callOnType(const Caller& caller, MPI_Datatype handle, Body body) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_ASSIGN(const TypePointer type, mpi.types.at(handle));
        return body(mpi, *type);
    });
}

} // namespace rankscope::mpi

/// Begins the definition of the library's function for MPI_name. Its first parameter is `caller`.
#define RS_MPI(name, ...) RS_MPI_GIVING(int, name, __VA_ARGS__)
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a type and a name
#define RS_MPI_GIVING(Type, name, ...)                                                                       \
    Type api::name([[maybe_unused]] const Caller& caller __VA_OPT__(, ) __VA_ARGS__)
