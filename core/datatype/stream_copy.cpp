#include "core/datatype/stream_copy.h"

namespace rankscope {
namespace {

/// A number, since an origin may lie outside all memory.
using Address = std::uintptr_t;

/// The passes over an array of structs take so much memory at a time, which stays in the first cache
/// meanwhile.
constexpr std::int64_t kTileBytes = 8192;

template <std::size_t bytes>
struct Exactly {
    static void copy(std::byte* to, const std::byte* from, std::size_t /*size*/) {
        std::memcpy(to, from, bytes);
    }
};

template <std::size_t width>
struct UpToTwice {
    static void copy(std::byte* to, const std::byte* from, std::size_t size) {
        copyBothEnds<width>(to, from, size);
    }
};

struct AnySize {
    static void copy(std::byte* to, const std::byte* from, std::size_t size) { std::memcpy(to, from, size); }
};

/// Chooses the moves for a size once, outside the loop that `use` has.
template <class Use>
void withKernelFor(std::int64_t size, Use use) {
    switch (size) {
    case 1: use(Exactly<1>{}); return;
    case 2: use(Exactly<2>{}); return;
    case 3: use(Exactly<3>{}); return;
    case 4: use(Exactly<4>{}); return;
    case 8: use(Exactly<8>{}); return;
    case 16: use(Exactly<16>{}); return;
    case 24: use(Exactly<24>{}); return;
    default: break;
    }
    if (size < 8) {
        use(UpToTwice<4>{});
    } else if (size < 16) {
        use(UpToTwice<8>{});
    } else if (size <= 32) {
        use(UpToTwice<16>{});
    } else if (size <= 64) {
        use(UpToTwice<32>{});
    } else if (size <= 128) {
        use(UpToTwice<64>{});
    } else {
        use(AnySize{});
    }
}

/// `Byte` is const for unpacking. Each function that copies takes the place in the stream to begin at.
template <class Byte>
class Copier {
public:
    explicit Copier(const TypeProgram& program) : program_(&program) {}

    /// The stream offsets [first, last) of `op`.
    void range(const TypeOp& op, Address base, std::int64_t first, std::int64_t last, Byte* stream) const {
        const std::int64_t repetition = first < op.length ? 0 : first / op.length;
        Address at = base + op.offset + repetition * op.stride;
        std::int64_t left = last - first;
        if (const std::int64_t skip = first - repetition * op.length; skip > 0) {
            const std::int64_t length = std::min(op.length - skip, left);
            part(op, at, skip, skip + length, stream);
            at += op.stride;
            stream += length;
            left -= length;
        }
        const std::int64_t count = left == op.bytes() ? op.count : left / op.length;
        repetitions(op, at, count, stream);
        if (const std::int64_t rest = left - count * op.length; rest > 0) {
            part(op, at + count * op.stride, 0, rest, stream + count * op.length);
        }
    }

private:
    static constexpr bool kPacks = !std::is_const_v<Byte>;

    struct Inline {
        [[gnu::always_inline]] static void copy(std::byte* to, const std::byte* from, std::size_t size) {
            copyBytes(to, from, size);
        }
    };

    template <class Kernel>
    [[gnu::always_inline]] static void move(Address typed, Byte* stream, std::int64_t size) {
        auto* memory = reinterpret_cast<std::byte*>(typed); // NOLINT(performance-no-int-to-ptr): see Address
        if constexpr (kPacks) {
            Kernel::copy(stream, memory, size);
        } else {
            Kernel::copy(memory, stream, size);
        }
    }

    template <class Kernel>
    [[gnu::noinline]] static void stridedBy(Address at, StridedRun run, Byte* stream) {
#pragma GCC unroll 4
        for (std::int64_t index = 0; index < run.count; ++index) {
            move<Kernel>(at + index * run.stride, stream + index * run.length, run.length);
        }
    }

    static void strided(Address base, const StridedRun& run, Byte* stream) {
        withKernelFor(run.length,
                      [&]<class Kernel>(Kernel) { stridedBy<Kernel>(base + run.offset, run, stream); });
    }

    template <class Kernel>
    [[gnu::noinline]] static void evenPieces(std::span<const PieceTable::Piece> pieces, std::int64_t length,
                                             Address lowest, Byte* stream) {
#pragma GCC unroll 4
        for (const PieceTable::Piece& piece : pieces) {
            move<Kernel>(lowest + piece.offset, stream, length);
            stream += length;
        }
    }

    /// The pieces [first, last), each whole.
    static void pieces(const PieceTable& table, std::size_t first, std::size_t last, Address lowest,
                       Byte* stream) {
        const PieceTable::Piece* const all = table.pieces.data();
        if (table.length > 0) {
            withKernelFor(table.length, [&]<class Kernel>(Kernel) {
                evenPieces<Kernel>({all + first, all + last}, table.length, lowest, stream);
            });
            return;
        }
        std::uint32_t start = all[first].start;
        for (const PieceTable::Piece* piece = all + first; piece != all + last; ++piece) {
            const std::uint32_t length = piece[1].start - start;
            move<Inline>(lowest + piece->offset, stream, length);
            stream += length;
            start += length;
        }
    }

    static void partOfTable(const PieceTable& table, Address lowest, std::int64_t first, std::int64_t last,
                            Byte* stream) {
        const auto holding = [&](std::int64_t offset) -> std::size_t {
            return std::ranges::upper_bound(table.pieces, offset, {}, &PieceTable::Piece::start) -
                   table.pieces.begin() - 1;
        };
        const std::size_t head = holding(first);
        const std::size_t tail = holding(last - 1);
        const std::int64_t headEnd = std::min<std::int64_t>(table.pieces[head + 1].start, last);
        move<AnySize>(lowest + table.pieces[head].offset + (first - table.pieces[head].start), stream,
                      headEnd - first);
        if (tail > head) {
            const PieceTable::Piece piece = table.pieces[tail];
            pieces(table, head + 1, tail, lowest, stream + (headEnd - first));
            move<AnySize>(lowest + piece.offset, stream + (piece.start - first), last - piece.start);
        }
    }

    /// The stream offsets [first, last) of one repetition.
    void part(const TypeOp& op, Address at, std::int64_t first, std::int64_t last, Byte* stream) const {
        if (op.isRun()) {
            move<AnySize>(at + first, stream, last - first);
        } else if (op.table != 0) {
            partOfTable(program_->tableOf(op), at + program_->tableOf(op).lowest, first, last, stream);
        } else {
            const std::span body = program_->bodyOf(op);
            for (auto inner = std::ranges::upper_bound(body, first, {}, &TypeOp::start) - 1;
                 inner != body.end() && inner->start < last; ++inner) {
                const std::int64_t from = std::max(first, inner->start);
                range(*inner, at, from - inner->start, std::min(last - inner->start, inner->bytes()),
                      stream + (from - first));
            }
        }
    }

    void repetitions(const TypeOp& op, Address at, std::int64_t count, Byte* stream) const {
        if (op.isRun()) {
            strided(at, {0, op.length, count, op.stride}, stream);
        } else if (op.table != 0) {
            repeatedTable(op, program_->tableOf(op), at, count, stream);
        } else {
            for (; count > 0; --count, at += op.stride, stream += op.length) {
                for (const TypeOp& inner : program_->bodyOf(op)) {
                    repetitions(inner, at + inner.offset, inner.count, stream + inner.start);
                }
            }
        }
    }

    static void repeatedTable(const TypeOp& op, const PieceTable& table, Address at, std::int64_t count,
                              Byte* stream) {
        const std::size_t fields = table.pieces.size() - 1;
        const std::int64_t tile =
            table.moves.isOnePass() ? count : std::max<std::int64_t>(kTileBytes / table.span, 16);
        at += table.lowest;
        // Where items overlap, the order of an unpack decides what is left.
        if (count < 4 || !table.moves || (!kPacks && std::abs(op.stride) < table.span)) {
            for (; count > 0; --count, at += op.stride, stream += op.length) {
                pieces(table, 0, fields, at, stream);
            }
            return;
        }
        for (std::int64_t done = 0; done < count; done += tile) {
            const FieldMoves::Items memory{at + done * op.stride, op.stride};
            const FieldMoves::Items flat{reinterpret_cast<Address>(stream + done * op.length), op.length};
            table.moves.copy(kPacks, memory, flat, std::min(tile, count - done));
        }
    }

    const TypeProgram* program_;
};

} // namespace

void packStream(const TypeProgram& program, std::int64_t count, std::uintptr_t origin, std::int64_t first,
                std::span<std::byte> out) {
    if (!out.empty()) {
        Copier<std::byte>(program).range(program.root(count), origin, first, first + std::ssize(out),
                                         out.data());
    }
}

void unpackStream(const TypeProgram& program, std::int64_t count, std::uintptr_t origin, std::int64_t first,
                  ByteView in) {
    if (!in.empty()) {
        Copier<const std::byte>(program).range(program.root(count), origin, first, first + std::ssize(in),
                                               in.data());
    }
}

} // namespace rankscope
