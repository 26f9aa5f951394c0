"""Solves from a NumPy array of starts, through ctypes.

python3 starts.py [path/to/librootsweep.so.1]
"""

import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_double, c_size_t, c_void_p

import numpy as np

library = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "librootsweep.so.1")
points = np.ctypeslib.ndpointer(np.float64, ndim=2, flags="C_CONTIGUOUS")
library.rootsweep_solve_from.argtypes = [c_void_p, points, c_size_t, c_void_p]
library.rootsweep_message.restype = c_char_p
library.rootsweep_root_count.restype = c_size_t
library.rootsweep_roots.restype = POINTER(c_double)


def check(status: int) -> None:
    if status != 0:
        sys.exit(library.rootsweep_message().decode())


solver, result = c_void_p(), c_void_p()
check(library.rootsweep_compile(b"x**2 + y**2 == 25; x*y == 12", byref(solver)))

starts = np.array([[2.5, 4.5], [-4.5, -2.5]])
check(library.rootsweep_solve_from(solver, starts, len(starts), byref(result)))
count = library.rootsweep_root_count(result)
if count > 0:
    # The array belongs to the result, so copy it before that is freed.
    roots = np.ctypeslib.as_array(library.rootsweep_roots(result), (count, 2)).copy()
    print(roots.round(9).tolist())

library.rootsweep_result_free(result)
library.rootsweep_free(solver)
