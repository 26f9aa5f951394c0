"""The engine's C functions: those of rootsweep.h, and those of binding.cpp. Each call releases the GIL."""

from __future__ import annotations

import ctypes
import math
import os
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

FOLDER = Path(__file__).absolute().parent / "lib"

TextReceiver = CFUNCTYPE(None, c_char_p)
ProgressReceiver = CFUNCTYPE(None, c_char_p, c_double)
ColumnReceiver = CFUNCTYPE(None, c_char_p, c_char_p, c_void_p, c_size_t, c_char_p)


class MachineError(RuntimeError):
    """This machine lacks something, or a device failed. The message says what to install or change."""


class Rows(ctypes.Structure):
    _fields_ = [
        ("names", POINTER(c_char_p)),
        ("columns", POINTER(c_void_p)),
        ("column_count", c_size_t),
        ("count", c_size_t),
    ]


class DataArray(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("values", c_void_p), ("is_float", c_int), ("fits", c_size_t), ("rows", c_size_t)]


_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "message": (c_char_p,),
    "copy": (c_int, c_void_p, c_void_p),
    "free": (None, c_void_p),
    "unknown_name": (c_char_p, c_void_p, c_size_t),
    "parameter_name": (c_char_p, c_void_p, c_size_t),
    "cancel": (None, c_void_p),
    "run": (c_int, c_void_p, c_char_p, c_void_p),
    "result_free": (None, c_void_p),
    "json": (c_char_p, c_void_p),
    "report": (c_char_p, c_void_p),
    "grid": (c_void_p, c_void_p, c_char_p, c_void_p, c_void_p),
    "root_count": (c_size_t, c_void_p),
    "roots": (c_void_p, c_void_p),
    "verdicts": (c_void_p, c_void_p),
    "residuals": (c_void_p, c_void_p),
    "set_count": (c_size_t, c_void_p),
    "offsets": (c_void_p, c_void_p),
    "python_read": (c_int, c_char_p, c_char_p, c_char_p, c_char_p, c_void_p),
    "python_declares": (c_int, c_char_p, c_char_p),
    "python_fit": (c_int, c_void_p, POINTER(DataArray), c_size_t, c_void_p, c_char_p, c_void_p, c_void_p),
    "python_options": (c_int, c_char_p, TextReceiver),
    "python_data_columns": (c_int, c_void_p, TextReceiver),
    "python_curves": (c_int, c_void_p, ColumnReceiver),
    "python_watch": (None, c_void_p, ProgressReceiver),
    "python_batch": (c_int, c_void_p, c_char_p, POINTER(Rows), c_int, c_void_p),
    "python_text": (c_int, c_void_p, TextReceiver),
    "python_coordinates": (c_int, c_void_p, TextReceiver),
    "python_columns": (c_int, c_void_p, c_char_p, ColumnReceiver),
    "python_words": (c_int, c_char_p, TextReceiver),
    "python_devices": (c_int, TextReceiver),
    "python_forked": (None,),
    "python_finish": (None,),
}


def _load() -> ctypes.CDLL:
    # With OMP_PROC_BIND set, the OpenMP runtime that muParser brings in would bind this thread to one core.
    cores = os.sched_getaffinity(0)
    try:
        loaded = ctypes.CDLL(str(FOLDER / "librootsweep-python.so"))
    except OSError as error:
        raise ImportError(f"Rootsweep's engine cannot be loaded: {error}. Build the wheel on this machine") from None
    os.sched_setaffinity(0, cores)
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, f"rootsweep_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


library = _load()
os.register_at_fork(after_in_child=library.rootsweep_python_forked)

STOPPED = 1
_ERRORS = {2: ValueError, 3: MachineError, 4: RuntimeError}


def decoded(text: bytes) -> str:
    return text.decode(errors="replace")


def encoded(text: str) -> bytes:
    if "\0" in text:
        raise ValueError("the text holds a NUL character. If it is from a UTF-16 file, pass the file's Path instead")
    return text.encode()


def check(status: int) -> int:
    """Raises what the status stands for. It must run on the thread that made the call."""
    if status in _ERRORS:
        raise _ERRORS[status](decoded(library.rootsweep_message()))
    return status


def texts(function: Callable[..., int], *arguments: object) -> list[str]:
    """What a function hands to the TextReceiver that is its last argument."""
    received: list[bytes] = []
    check(function(*arguments, TextReceiver(received.append)))
    return [decoded(text) for text in received]


def column_groups(function: Callable[..., int], *arguments: object) -> dict[str, dict[str, Array]]:
    """What a function hands to the ColumnReceiver that is its last argument, by kind and title."""
    groups: dict[str, dict[str, Array]] = {}

    def receive(kind: bytes, title: bytes, address: int | None, count: int, lines: bytes) -> None:
        values = view(address, (count,), float).copy()
        if lines:
            values = np.array([*decoded(lines).split("\n"), ""], object)[np.nan_to_num(values, nan=-1).astype(int)]
        groups.setdefault(decoded(kind), {})[decoded(title)] = values

    check(function(*arguments, ColumnReceiver(receive)))
    return groups


def words(kind: str, codes: Array) -> Array:
    """The word for each code of an enum. -1 is the empty word."""
    return np.array([*texts(library.rootsweep_python_words, kind.encode()), ""], dtype=object)[codes]


class Handle:
    """Owns a solver or a result. ctypes passes it as its pointer."""

    def __init__(self, free: Callable[[c_void_p], None]) -> None:
        self._as_parameter_ = c_void_p()
        self._free = free

    def __del__(self) -> None:
        self._free(self._as_parameter_)

    @property
    def place(self) -> object:
        """For the function that fills it."""
        return ctypes.byref(self._as_parameter_)


def view(address: int | None, shape: tuple[int, ...], dtype: DTypeLike, owner: object = None) -> Array:
    """An array over the engine's own memory, which keeps its `owner` alive."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if address is None or size == 0:
        return np.empty(shape, dtype)
    memory: Any = (ctypes.c_char * size).from_address(address)
    memory.owner = owner
    array: Array = np.frombuffer(memory, dtype).reshape(shape)
    array.flags.writeable = False  # JSON is made from it later.
    return array
