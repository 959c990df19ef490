"""Prints tests/data/mpich-datatypes.jsonl: seeded types, with the bounds and packed bytes that MPICH gives.

It needs MPICH's shared library. The constants are those of MPICH's binary interface.
"""

import ctypes
import json
import random
import zlib
from collections.abc import Callable, Sequence
from ctypes import byref, c_int, c_long

MPI = ctypes.CDLL("libmpich.so.12", ctypes.RTLD_GLOBAL)
WORLD = 0x44000000
BASIC = {"char": 0x4C000101, "short": 0x4C000203, "int": 0x4C000405, "double": 0x4C00080B}
ORDERS = {"c": 56, "fortran": 57}
DISTRIBUTIONS = {"block": 121, "cyclic": 122, "none": 123}
DEFAULT_ARGUMENT = -49767
LINES_OF_EACH_KIND = 20

Type = tuple[str, int]
dice = random.Random(1)


def ints(values: Sequence[int]) -> ctypes.Array[c_int]:
    return (c_int * len(values))(*values)


def create(function: str, *arguments: object) -> int:
    handle = c_int()
    getattr(MPI, "MPI_Type_create_" + function)(*arguments, byref(handle))
    return handle.value


def basic() -> Type:
    return dice.choice(list(BASIC.items()))


def resized() -> Type:
    text, handle = basic()
    lb, extent = dice.randint(-8, 8), dice.randint(1, 21)
    return f"resized({text}, {lb}, {extent})", create("resized", handle, c_long(lb), c_long(extent))


def hvector() -> Type:
    text, handle = dice.choice([basic, resized])()
    count, length, stride = dice.randint(1, 4), dice.randint(1, 3), dice.randint(-30, 30)
    return f"hvector({count}, {length}, {stride}, {text})", create("hvector", count, length, c_long(stride), handle)


def struct() -> Type:
    members = [dice.choice([basic, resized, hvector])() for _ in range(dice.randint(1, 3))]
    lengths = [dice.randint(0 if index else 1, 3) for index in range(len(members))]
    offsets = [dice.randint(-20, 90) for _ in members]
    handles = ints([handle for _, handle in members])
    handle = create("struct", len(members), ints(lengths), (c_long * len(offsets))(*offsets), handles)
    return f"struct({lengths}, {offsets}, [{', '.join(text for text, _ in members)}])", handle


def darray() -> Type:
    text, handle = basic()
    kinds = [dice.choice(list(DISTRIBUTIONS)) for _ in range(dice.randint(1, 3))]
    grid = [1 if kind == "none" else dice.randint(1, 3) for kind in kinds]
    sizes = [dice.randint(7, 13) for _ in kinds]
    arguments = [dice.choice([DEFAULT_ARGUMENT, 2]) if kind == "cyclic" else DEFAULT_ARGUMENT for kind in kinds]
    processes = 1
    for size in grid:
        processes *= size
    rank, order = dice.randrange(processes), dice.choice(list(ORDERS))
    codes = ints([DISTRIBUTIONS[kind] for kind in kinds])
    handle = create("darray", processes, rank, len(kinds), ints(sizes), codes, ints(arguments), ints(grid), ORDERS[order], handle)
    shown = str(arguments).replace(str(DEFAULT_ARGUMENT), "default")
    return f"darray({processes}, {rank}, {sizes}, [{', '.join(kinds)}], {shown}, {grid}, {order}, {text})", handle


def bounds(function: str, handle: int) -> tuple[int, int]:
    lb, extent = c_long(), c_long()
    getattr(MPI, function)(handle, byref(lb), byref(extent))
    return lb.value, extent.value


def vector_of(text: str, handle: int) -> dict[str, object]:
    size = c_int()
    MPI.MPI_Type_commit(byref(c_int(handle)))
    MPI.MPI_Type_size(handle, byref(size))
    lb, extent = bounds("MPI_Type_get_extent", handle)
    true_lb, true_extent = bounds("MPI_Type_get_true_extent", handle)
    pattern = bytes((x * 2654435761 % 2**32) >> 24 for x in range(true_lb, true_lb + true_extent + 2 * extent))
    memory, packed = ctypes.create_string_buffer(pattern), ctypes.create_string_buffer(3 * size.value)
    origin = ctypes.c_void_p(ctypes.addressof(memory) - true_lb)
    MPI.MPI_Pack(origin, 3, handle, packed, len(packed), byref(c_int()), WORLD)
    measures = {"size": size.value, "lb": lb, "extent": extent, "true_lb": true_lb, "true_extent": true_extent}
    return {"type": text, **measures, "packed3_crc32": f"{zlib.crc32(packed.raw):08x}"}


def main() -> None:
    MPI.MPI_Init(None, None)
    makers: list[Callable[[], Type]] = [hvector, struct, darray, darray]
    for make in makers:
        for _ in range(LINES_OF_EACH_KIND):
            print(json.dumps(vector_of(*make())))
    MPI.MPI_Finalize()


if __name__ == "__main__":
    main()
