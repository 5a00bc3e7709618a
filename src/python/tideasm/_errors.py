"""What the package raises and warns of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """An error, a warning, or a note on the last of those."""

    severity: str
    message: str
    name: str | None = None
    path: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.path, self.line, self.column) if part)
        return f"{place} {self.severity}: {self.message}{f' [-W{self.name}]' if self.name else ''}".lstrip()


class Error(Exception):
    """Bad input, or a kernel's fault. Its text is what the command would show."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(text)
        self.diagnostics = tuple(diagnostics) or (Diagnostic("error", text),)


class AssemblyWarning(UserWarning):
    """The warnings of a build that has succeeded."""

    __module__ = "tideasm"


Error.__module__ = "tideasm"
