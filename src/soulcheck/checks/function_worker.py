"""What runs in the process of users' check functions. It answers one question at a time, until its parent is gone."""

import faulthandler
import hashlib
import importlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType, SimpleNamespace

from soulcheck.errors import suggest

# The parent ends a function that takes too long. This is for when the parent was killed first.
_GRACE_S = 5
_LONGEST_DETAIL = 10_000


def serve(connection: Connection) -> None:
    os.set_inheritable(connection.fileno(), False)
    while True:
        path, folder, environment, source, name, sent, reply, timeout = connection.recv()
        sys.path[:] = dict.fromkeys([*path, *sys.path])
        os.chdir(folder)
        os.environ.update(environment)
        faulthandler.dump_traceback_later(timeout + _GRACE_S, exit=True)
        passed, detail = _answer(source, name, sent, reply)
        faulthandler.cancel_dump_traceback_later()
        connection.send((passed, str(detail[:_LONGEST_DETAIL])))


def _answer(source: str, name: str, sent: bytes | None, reply: str | None) -> tuple[bool | None, str]:
    """Call the function on the reply. Without a reply, say only whether the function can be loaded."""
    try:
        function = _load(source, name, sent)
    except ValueError as error:
        return None, str(error)
    if reply is None:
        return True, ""
    try:
        result = function(reply)
    except BaseException as error:
        return None, f"{name} could not run: {type(error).__name__}: {error}"
    match result:
        case bool():
            return result, f"{name} returned {result}"
        case (bool() as passed, str() as detail):
            return passed, detail
    return None, f"{name} returned {type(result).__name__}; return a bool, or a bool and a str"


def _load(source: str, name: str, sent: bytes | None) -> Callable[[str], object]:
    is_file = source.endswith(".py")
    if is_file and not Path(source).is_file():
        raise ValueError(f"{source} does not exist; give its path relative to the spec")
    module: object
    try:
        if sent:
            module = SimpleNamespace(**{name: pickle.loads(sent)})
        else:
            module = _run_file(source, Path(source).read_bytes()) if is_file else importlib.import_module(source)
    except BaseException as error:
        raise ValueError(f"{source} could not be imported ({type(error).__name__}: {error}); correct it") from None
    function: Callable[[str], object] | None = getattr(module, name, None)
    if not callable(function):
        names = (key for key, value in vars(module).items() if callable(value) and not key.startswith("_"))
        raise ValueError(f'{source} has no function "{name}"; {suggest(name, names)}')
    return function


@cache
def _run_file(path: str, code: bytes) -> ModuleType:
    """The file as a module, run again only after an edit."""
    module = ModuleType("soulcheck_check_" + hashlib.sha256(path.encode() + code).hexdigest()[:12])
    module.__file__ = path
    # Dataclasses look their module up by name.
    sys.modules[module.__name__] = module
    # Last on the path, so that the file can import its neighbours and they shadow nothing.
    if (folder := str(Path(path).parent)) not in sys.path:
        sys.path.append(folder)
    exec(compile(code, path, "exec"), vars(module))
    return module


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
