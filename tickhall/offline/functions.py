"""Finds the Python function or class that a user has named as a bot, and calls it."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from tickhall.offline.plan import Failed

# Given what the wire sent, and something that gives the request's headers.
Ask = Callable[[Any, Callable[[], Mapping[str, str]]], Any]

_OURS = str(Path(__file__).parent), "<frozen importlib", str(Path(importlib.__file__).parent)
MAIN_GUARD = 'If it starts a server, put that under `if __name__ == "__main__":`'


def is_function(reference: str) -> bool:
    """Whether it has the form `module:name` or `path/file.py:name`."""
    place, _, name = reference.rpartition(":")
    is_place = place.endswith(".py") or all(map(str.isidentifier, place.split(".")))
    return is_place and "://" not in place and all(map(str.isidentifier, name.split(".")))


def users_traceback(error: BaseException) -> str:
    """Without the frames that are ours."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_OURS)]
    return "".join(report.format())


def describe(error: BaseException) -> str:
    lines = traceback.format_exception_only(error)
    return next(line for line in lines if not line.startswith(" ")).strip()[:200]


def encode_answer(answer: object, *, is_text: bool) -> bytes:
    """What a client would send for it: JSON, unless text is to go as it is. Raises `ValueError`."""
    if answer is None or isinstance(answer, bytes | bytearray):
        return bytes(answer or b"")
    try:
        if is_text and isinstance(answer, str):
            return answer.encode()
        return _encode(answer)
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise ValueError(f"the answer, of type {type(answer).__name__}, is not JSON") from None


def _plain(value: Any) -> object:
    """For subclasses of text, and NumPy's numbers and arrays."""
    if isinstance(value, str):
        return "".join(value)
    if type(value).__module__ == "numpy":
        return value.tolist()
    raise TypeError


_encode = msgspec.json.Encoder(enc_hook=_plain).encode


class BotFunction:
    """A function that answers, or a class or a function of no arguments that makes one."""

    def __init__(self, reference: str) -> None:
        """Raises `Failed`."""
        place, _, name = reference.rpartition(":")
        found: Any = _load(place)
        for part in name.split("."):
            if not hasattr(found, part):
                raise Failed(f"{place} has nothing named {name}", is_usage=True)
            found = getattr(found, part)
        if not callable(found):
            raise Failed(f"{reference} is not a function or a class", is_usage=True)
        called = found.__call__ if inspect.isclass(found) else found
        if inspect.iscoroutinefunction(called):
            raise Failed(f"{reference} must be a plain function, not an async one", is_usage=True)
        if inspect.isclass(found) and (_required(found) or "__call__" not in dir(found)):
            advice = "must take no arguments, and have a method `__call__`"
            raise Failed(f"the class {reference} {advice}", is_usage=True)
        self._make = found
        is_factory = inspect.isclass(found) or not _parameters(found)
        self._ask = None if is_factory else _adapt(found)

    def for_a_seat(self) -> Ask:
        if self._ask is not None:
            return self._ask
        if not callable(made := self._make()):
            raise TypeError(
                f"a function with no parameters must return a bot, and this one returned {made!r}."
                " If it is the bot, give it a parameter for what the game sends"
            )
        return _adapt(made)


def _parameters(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # It is written in C, and does not say.
        return inspect.signature(lambda request: None).parameters


def _required(function: Any) -> list[str]:
    return [
        name
        for name, one in _parameters(function).items()
        if one.default is one.empty and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]


def _adapt(function: Callable[..., Any]) -> Ask:
    """A function may take the whole request or some of its keys, and may ask for `headers`."""
    parameters, keys = _parameters(function), set(_required(function)) - {"headers"}
    takes_headers = "headers" in parameters
    takes_any_key = any(one.kind is one.VAR_KEYWORD for one in parameters.values())

    def ask(sent: Any, headers: Callable[[], Mapping[str, str]]) -> Any:
        named = {"headers": headers()} if takes_headers else {}
        if len(keys) < 2 or not isinstance(sent, dict):
            return function(sent, **named)
        if unknown := keys - sent.keys():
            raise TypeError(
                f"the request has no key for the parameter `{min(unknown)}`."
                f" Take the request as one parameter, or choose from {', '.join(sent)}"
            )
        wanted = {key: sent[key] for key in sent if takes_any_key or key in parameters}
        return function(**wanted, **named)

    return ask


def _load(place: str) -> ModuleType:
    path = Path(place).resolve() if place.endswith(".py") else None
    if path is not None and not path.is_file():
        raise Failed(f"there is no file {place}", is_usage=True)
    folder = Path.cwd() if path is None else path.parent
    sys.path.insert(0, str(folder))
    try:
        return importlib.import_module(place) if path is None else _run_file(path)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{place}.".startswith(f"{error.name}."):
            raise Failed(f"there is no module {place} in {folder}", is_usage=True) from None
        advice = f". {MAIN_GUARD}" if isinstance(error, OSError | SystemExit) else ""
        reason = f"{place} cannot be loaded: {describe(error)}{advice}"
        raise Failed(reason, users_traceback(error)) from None


def _run_file(path: Path) -> ModuleType:
    name = f"{path.stem}_bot" if path.stem in sys.modules else path.stem  # As for `random.py`.
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
