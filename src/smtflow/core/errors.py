"""The one error that users see."""

from pathlib import Path


class InputError(ValueError):
    """A fault that the user can mend. The message gives the cause and then the remedy."""

    def __init__(self, message: str, path: str | Path | None = None, line: int | None = None) -> None:
        if path is not None:
            place = "standard input" if str(path) == "-" else str(path)
            message = f"{place}: {message}" if line is None else f"{place}, line {line}: {message}"
        super().__init__(message)
