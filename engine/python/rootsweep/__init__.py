"""Every root of a system of nonlinear equations, on a GPU or on the CPU.

>>> import rootsweep
>>> rootsweep.solve("x^2 + y^2 = 25; x*y = 12").x
array([[-4., -3.],
       [-3., -4.],
       [ 3.,  4.],
       [ 4.,  3.]])

Options are those of the command line, with _ for -. Keep a `System` to solve the same equations many times.
"""

from ._fits import Fits
from ._functions import basins, batch, devices, fit, maximize, minimize, scan, solve, trace
from ._library import MachineError, library
from ._record import Record
from ._result import Result
from ._results import Basins, Solution, Trace
from ._studies import Batch, Diagram, Map
from ._system import System
from ._warnings import ResultWarning

__version__: str = library.rootsweep_version().decode()
__all__ = [
    "Basins",
    "Batch",
    "Diagram",
    "Fits",
    "MachineError",
    "Map",
    "Record",
    "Result",
    "ResultWarning",
    "Solution",
    "System",
    "Trace",
    "basins",
    "batch",
    "devices",
    "fit",
    "maximize",
    "minimize",
    "scan",
    "solve",
    "trace",
]
