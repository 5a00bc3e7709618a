"""An assembler, a checker and a simulator for AMD GPUs. docs/python.md is the manual."""

from ._errors import AssemblyWarning, Diagnostic, Error
from ._library import version as _version
from ._module import Argument, Counts, Kernel, Module, build, load
from ._tune import Candidate, Dropped, Ranking, tune

__version__ = _version()

__all__ = [
    "Argument",
    "AssemblyWarning",
    "Candidate",
    "Counts",
    "Diagnostic",
    "Dropped",
    "Error",
    "Kernel",
    "Module",
    "Ranking",
    "build",
    "load",
    "tune",
]
