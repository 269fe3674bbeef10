"""The files that hold the code of a user's check function."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def code_of(reference: str) -> dict[Path, bytes]:
    """Return the content of the function's file, and of each module beside it that it imports, however indirectly."""
    source = reference.rpartition(":")[0]
    if source.endswith(".py"):
        roots, waiting = [Path(source).parent], [Path(source)]
    else:
        roots = [root for root in map(Path, sys.path) if any(each.is_file() for each in _files_of(source, root))][:1]
        waiting = [file for root in roots for file in _files_of(source, root)]
    code: dict[Path, bytes] = {}
    while waiting:
        with suppress(OSError, SyntaxError, ValueError):
            if (file := waiting.pop().resolve()) not in code:
                code[file] = file.read_bytes()
                waiting += _imported_by(file, ast.parse(code[file]), roots[0])
    return code


def _imported_by(file: Path, module: ast.Module, root: Path) -> Iterator[Path]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (each for alias in node.names for each in _files_of(alias.name, root))
        elif isinstance(node, ast.ImportFrom):
            start = file.parent.joinpath(*[".."] * (node.level - 1)) if node.level else root
            yield from (each for alias in node.names for each in _files_of(f"{node.module or ''}.{alias.name}", start))


def _files_of(module: str, root: Path) -> Iterator[Path]:
    """Give the places where the module, and each package above it, could be."""
    for name in filter(None, module.split(".")):
        yield from (root / f"{name}.py", root / name / "__init__.py")
        root /= name
