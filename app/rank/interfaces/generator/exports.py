"""The C++ of each binary interface: its exported functions, which convert their arguments and call the library."""

from arguments import form_of
from headers import RESULTS
from tables import (
    CHOICES,
    CONSTANTS,
    COVERED,
    FLAGS,
    HANDLE_CONVERSIONS,
    HANDLES,
    STATUS_CONVERSIONS,
    UNCOVERED,
    Column,
    Function,
    constant,
    conversion_name,
    kind_name,
)

# Fortran has these under a second name, for a pointer of C.
GIVE_POINTERS = ("MPI_Alloc_mem", "MPI_Win_allocate", "MPI_Win_allocate_shared", "MPI_Win_shared_query")


def pairs_of(kind: str, column: Column) -> dict[int, int]:
    """From an interface's values to the library's."""
    numbers = ((each.number(column), each.number(Column.MPICH)) for each in CONSTANTS if each.kind == kind)
    pairs = {outer: inner for outer, inner in numbers if outer is not None and inner is not None}
    if kind in CHOICES and kind not in FLAGS:
        # A plain number that is special to the library takes one that has become free, so that it stays plain.
        outer_of = {inner: outer for outer, inner in pairs.items()}
        for taken in sorted(outer_of.keys() - pairs.keys()):
            free = taken
            while free in outer_of:
                free = outer_of[free]
            pairs[taken] = free
    return pairs


def switch(cases: dict[int, str]) -> str:
    return "switch (value) { " + " ".join(f"case {key}: return {value};" for key, value in cases.items()) + " }"


def translation(column: Column) -> str:
    """The struct that a Dialect takes its values from."""
    inward: list[str] = []
    outward: list[str] = []
    for kind in (*HANDLES, *CHOICES) if column is not Column.MPICH else ():
        if kind in FLAGS:
            for cases, order in ((inward, 1), (outward, -1)):
                flags = ", ".join("{{{}, {}}}".format(*pair[::order]) for pair in pairs_of(kind, column).items())
                cases.append(f"case {kind_name(kind)}: return translateFlags(value, {{{flags}}});")
            continue
        if kind in HANDLES and column is Column.OPEN_MPI:
            objects = [(each.number(Column.MPICH), each.value(column)) for each in CONSTANTS if each.kind == kind]
            there = "if (const int* known = kPredefinedHandles.find(value)) { return *known; }"
            back = {inner: f"addressOf({name})" for inner, name in objects if inner is not None and name}
        else:
            pairs = {outer: inner for outer, inner in pairs_of(kind, column).items() if outer != inner or kind in HANDLES}
            there = switch({outer: str(inner) for outer, inner in pairs.items()})
            back = {inner: str(outer) for outer, inner in pairs.items()}
        otherwise = "madeHandle(value)" if kind in HANDLES else "static_cast<int>(value)"
        inward.append(f"case {kind_name(kind)}: {there} return {otherwise};")
        outward.append(f"case {kind_name(kind)}: {switch(back)} return value;")
    line = "\n            "
    return f"""struct {column.name}_Values {{
    static constexpr bool kNative = {str(column is Column.MPICH).lower()};
    static constexpr int kStatusSize = {constant("MPI_F_STATUS_SIZE").number(column)};
    static constexpr std::intptr_t kInPlace = {constant("MPI_IN_PLACE").number(column)};
    static constexpr std::intptr_t kAutomatic = {constant("MPI_BUFFER_AUTOMATIC").number(column) or "INTPTR_MIN"};
    [[gnu::always_inline]] static int inward(Kind kind, std::intptr_t value) {{
        switch (kind) {{
            {line.join(inward)}
            default: return static_cast<int>(value);
        }}
    }}
    [[gnu::always_inline]] static std::intptr_t outward(Kind kind, int value) {{
        switch (kind) {{
            {line.join(outward)}
            default: return value;
        }}
    }}
}};"""


def open_mpi_objects() -> str:
    rows = [each for each in CONSTANTS if each.kind in HANDLES and each.value(Column.OPEN_MPI)]
    objects = {each.value(Column.OPEN_MPI): each for each in rows}
    lines = [f"RS_OBJECT({name}, {HANDLES[each.kind]})" for name, each in objects.items()]
    known = [(name, each.number(Column.MPICH)) for name, each in objects.items()]
    entries = ", ".join(f"{{addressOf({name}), {inner}}}" for name, inner in known if inner is not None)
    return "\n".join([*lines, f"static const PredefinedHandles kPredefinedHandles{{{entries}}};"])


def definition(result: str, names: list[str], parameters: list[str], body: str) -> str:
    """A profiler may define any of the names but the first."""
    signature = f"({', '.join(parameters)})"
    lines = [f'extern "C" RS_EXPORT {result} {names[0]}{signature} {{ {body} }}']
    lines += [f'extern "C" RS_ALIAS({names[0]}) {result} {name}{signature};' for name in names[1:]]
    return "\n".join(lines)


def wrapper(function: Function, names: list[str], column: Column, fortran: bool, f08: bool = False) -> str:
    parameters, lengths, passed = [], [], [f'RS_CALLER("{function.name}")']
    for each in function.arguments:
        length = each.length or ""
        if length.startswith("MPI_"):
            length = str(constant(length).number(column))
        elif length and fortran:
            length = f"*{length}"
        form = form_of(each, function.large, fortran, length)
        by_reference = fortran and form.by_value
        if form.exported is not None and not (fortran and form.fortran is None):
            name = each.name if form.library is not None else ""
            parameters.append(f"const {form.exported}* {name}" if by_reference else f"{form.exported} {name}")
        if fortran and each.kind.endswith("text"):
            lengths.append(f"std::size_t {each.name}_length")
        if form.library is not None:
            conversion = form.conversion.replace("kF08", str(f08 or not fortran).lower())
            passed.append(conversion.format("*" * by_reference + each.name))
    if function.result is not None:
        return definition(RESULTS[function.result], names, parameters, f"return api::{function.target}({', '.join(passed)});")
    call = f"callLibrary(api::{function.target}, {', '.join(passed)})"
    code = f"Arguments::code({call})"
    if not fortran:
        return definition("int", names, parameters, f"return {code};")
    if not has_error_argument(function):
        return definition("void", names, parameters, f"{call};")
    return definition("void", names, [*parameters, "int* ierror", *lengths], f"giveCode({code}, ierror);")


def has_error_argument(function: Function) -> bool:
    """In Fortran."""
    return function.result is None and function.name != "MPI_Pcontrol"


def refusal(function: Function, names: list[str]) -> str:
    return definition("void", names, [], f'refuseCall(RS_CALLER("{function.name}"));')


def in_namespace(name: str, dialect: str, parts: list[str]) -> str:
    aliases = "using Handle = Dialect::Handle; using Arguments = mpi::Arguments<Dialect>; using Callbacks = mpi::Callbacks<Dialect>;"
    return "\n".join([f"namespace {name} {{", f"using Dialect = {dialect};", aliases, *parts, "}"])


def c_functions(column: Column, dialect: str, fortran_values: Column) -> str:
    def names(name: str) -> list[str]:
        return [name] if name.startswith(("MPII_", "MPIR_")) else [f"P{name}", name]

    def wanted(function: Function) -> bool:
        return column is Column.MPICH or not function.mpich_only

    parts = [wrapper(each, names(each.name), column, False) for each in COVERED if wanted(each)]
    parts += [refusal(each, names(each.name)) for each in UNCOVERED if wanted(each)]
    numbers = f"{fortran_values.name}_Values"
    for kind in HANDLES:
        enumerator = kind_name(kind)
        handle = "std::intptr_t" if kind == "File" else "Handle"  # a pointer in MPICH too
        for out, back in HANDLE_CONVERSIONS.items():
            body = f"return static_cast<int>({numbers}::outward({enumerator}, Dialect::inward({enumerator}, handle)));"
            parts.append(definition("int", names(conversion_name(kind, out)), [f"{handle} handle"], body))
            body = f"return static_cast<{handle}>(Dialect::outward({enumerator}, {numbers}::inward({enumerator}, handle)));"
            parts.append(definition(handle, names(conversion_name(kind, back)), ["int handle"], body))
    for name in STATUS_CONVERSIONS:
        body = f'return Arguments::copyStatus(RS_CALLER("MPI_Status_{name}"), from, to);'
        parts.append(definition("int", names(f"MPI_Status_{name}"), ["const int* from", "int* to"], body))
    return in_namespace("c", dialect, parts)


def fortran_functions(column: Column, dialect: str) -> str:
    """Open MPI's own mpi_f08 calls the names that end in _f, and Rankscope's those that end in _f08_."""
    own = column is Column.MPICH

    def names(function: Function, suffix: str = "_") -> list[str]:
        name = function.name.lower()
        suffixes = [suffix, "_cptr_"] if suffix == "_" and function.name in GIVE_POINTERS else [suffix]
        return [f"{prefix}{name}{each}" for each in suffixes for prefix in ("p", "")] + [f"o{name}_f"] * (not own)

    parts = []
    for each in COVERED:
        if not each.in_fortran:
            parts += [] if each.mpich_only else [refusal(each, names(each))]
            continue
        differs = any(argument.kind == "detached" for argument in each.arguments)
        aliases = names(each, "_f08_") if own and not differs else []
        parts.append(wrapper(each, names(each) + aliases, column, True))
        parts += [wrapper(each, names(each, "_f08_"), column, True, True)] if own and differs else []
    parts += [refusal(each, names(each)) for each in UNCOVERED if not each.mpich_only]
    for name in ("f2f08", "f082f"):
        body = f'giveCode(Arguments::copyStatus(RS_CALLER("MPI_Status_{name}"), from, to), ierror);'
        exported = names(Function(f"MPI_Status_{name}", "", ""))
        parts.append(definition("void", exported, ["const int* from", "int* to", "int* ierror"], body))
    return in_namespace("fortran", dialect, parts)


def open_mpi_sizeof() -> str:
    """Its mpif.h declares one for each type and rank of array."""
    sizes = {"character": 1, "logical": 4} | {f"int{bits}": bits // 8 for bits in (8, 16, 32, 64)}
    sizes |= {f"{name}{bits}": bits // 8 * parts for name, parts in (("real", 1), ("complex", 2)) for bits in (32, 64, 128)}
    shapes = ["scalar", *(f"r{rank}" for rank in range(1, 16))]
    return "\n".join(
        definition(
            "void",
            [f"{prefix}mpi_sizeof_{name}_{shape}_" for prefix in ("p", "") for shape in shapes],
            ["const void*", "int* size", "int* ierror"],
            f"*size = {size}; giveCode(MPI_SUCCESS, ierror);",
        )
        for name, size in sizes.items()
    )


def included_parts() -> dict[str, list[str]]:
    """What the source of each interface includes, by its name."""
    return {
        "mpich": [translation(Column.MPICH), c_functions(Column.MPICH, "MpichDialect<MPICH_Values>", Column.MPICH)],
        "standard": [
            translation(Column.STANDARD),
            c_functions(Column.STANDARD, "StandardDialect<STANDARD_Values>", Column.STANDARD),
        ],
        "open_mpi": [
            open_mpi_objects(),
            translation(Column.OPEN_MPI),
            translation(Column.OPEN_MPI_FORTRAN),
            c_functions(Column.OPEN_MPI, "OpenMpiDialect<OPEN_MPI_Values>", Column.OPEN_MPI_FORTRAN),
            fortran_functions(Column.OPEN_MPI_FORTRAN, "FortranDialect<OPEN_MPI_FORTRAN_Values, c::Dialect>"),
            open_mpi_sizeof(),
        ],
        "fortran": [
            translation(Column.MPICH),
            fortran_functions(Column.MPICH, "FortranDialect<MPICH_Values, MpichDialect<MPICH_Values>>"),
        ],
    }
