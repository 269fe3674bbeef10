"""Standard output and error whose reader may have gone, as after `| head`."""

import io
import sys
from typing import Any, TextIO


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def outlive_readers() -> None:
    """A closed pipe ends the printing and nothing else, whichever library prints. The exit code stays the verdict's."""
    sys.stdout, sys.stderr = _reopened(sys.stdout), _reopened(sys.stderr)


def _reopened(stream: TextIO) -> TextIO:
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    # A narrow locale must not crash on a reply.
    return io.TextIOWrapper(pipe, stream.encoding, "backslashreplace", line_buffering=True)
