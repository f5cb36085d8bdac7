"""Calls between the marker and a student's process, which the marker does not trust.

Data crosses as a copy. Anything else, such as a function, stays where it is, and the other side
gets a `Remote` that stands for it. The marker reads only JSON, so nothing that a student sends can
run in its process.
"""

import base64
import builtins
import json
import operator
import pickle
from collections import namedtuple
from collections.abc import Callable, Iterator
from contextlib import suppress
from numbers import Real
from types import FunctionType
from typing import IO, Any

import numpy as np
import pandas as pd

_LONGEST_MESSAGE = 50_000_000
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "attribute": getattr,
    "item": operator.getitem,
    "list": list,
    "len": len,
    "bool": bool,
    "array": np.asarray,
}
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}


class Broken(BaseException):
    """The other process has ended, or has sent nonsense. No check may take this for an answer."""


class Remote:
    """An object in the other process. It can be called, indexed, and asked for public names."""

    def __init__(self, link: "Link", index: int) -> None:
        self._link, self._index = link, index

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Call the object in its own process."""
        return self._link.ask("call", self, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        # NumPy would take an __array_interface__ for an address in this process.
        if name.startswith("_"):
            raise AttributeError(name)
        return self._link.ask("attribute", self, name)

    def __getitem__(self, key: Any) -> Any:
        return self._link.ask("item", self, key)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._link.ask("list", self))

    def __len__(self) -> int:
        return int(self._link.ask("len", self))

    def __bool__(self) -> bool:
        return self._link.ask("bool", self) is True

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        array = self._link.ask("array", self)
        if not isinstance(array, np.ndarray) or array.dtype == object:
            raise TypeError("it is no array of numbers")
        return np.asarray(array, dtype)


class Link:
    """One end of the conversation: a line of JSON for each request, and one for each reply.

    Parameters
    ----------
    reader, writer : file
        The pipes from and to the other process.
    marker : bool
        Whether this is the marker's end.
    """

    def __init__(self, reader: IO[bytes], writer: IO[bytes], *, marker: bool) -> None:
        self._reader, self._writer, self._marker = reader, writer, marker
        self.lent: list[Any] = []

    def ask(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        """Have the other side do one of the operations, and return or raise what it does."""
        self._send(["request", operation, self._encode(args), self._encode(kwargs)])
        return self.listen([*args, *kwargs.values()])

    def listen(self, arguments: list[Any]) -> Any:
        """Answer the other side's requests until it replies to the one with these `arguments`."""
        try:
            while (message := json.loads(self._reader.readline(_LONGEST_MESSAGE)))[0] == "request":
                self._send(self._answer(message[1], *map(self._decode, message[2:])))
            if message[0] == "result":
                for argument, after in zip(arguments, message[2], strict=True):
                    if after is not None:
                        _overwrite(argument, self._decode(after))
                return self._decode(message[1])
            error = _exception(*message[1:])
        except Exception as fault:
            raise Broken from fault
        raise error

    def _send(self, message: list[Any]) -> None:
        try:
            self._writer.write(json.dumps(message).encode() + b"\n")
            self._writer.flush()
        except OSError as fault:
            raise Broken from fault

    def _answer(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        try:
            if self._marker and not self._allows(operation, *args):
                raise AttributeError("The check does not share that.")
            arguments = [*args, *kwargs.values()]
            before = [self._changeable(argument) for argument in arguments]
            result = self._encode(_OPERATIONS[operation](*args, **kwargs))
            # A check may ask whether a function changes its arguments.
            after = [self._changeable(argument) for argument in arguments]
            changes = [new if new != old else None for old, new in zip(before, after, strict=True)]
            return ["result", result, changes]
        except Exception as error:
            base = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            return ["error", type(error).__name__, base.__name__, str(error)]

    def _allows(self, operation: str, target: Any, *rest: Any) -> bool:
        """Let a student call what a check passed, and read the public names of its own classes."""
        if not any(target is item for item in self.lent):
            return False
        if operation == "attribute":
            return type(target).__module__ == "<run_path>" and not rest[0].startswith("_")
        return True

    def _changeable(self, value: Any) -> Any:
        mutable = isinstance(value, list | dict | np.ndarray | pd.Series | pd.DataFrame)
        return self._encode(value) if mutable and not self._marker else None

    def _encode(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is Remote:
            return ["yours", value._index]
        if kind in _COLLECTIONS.values():
            return [kind.__name__, [self._encode(item) for item in value]]
        if kind is dict:
            return ["dict", self._encode(list(value.items()))]
        if not self._marker and (parts := _parts(value)):
            return [parts[0], *map(self._encode, parts[1:])]
        if self._marker and kind is not FunctionType:
            # Pickle cannot name what a file of checks defines, so that stays here.
            with suppress(Exception):
                return ["pickle", base64.b64encode(pickle.dumps(value)).decode()]
        self.lent.append(value)
        return ["mine", len(self.lent) - 1]

    def _decode(self, message: Any) -> Any:
        if not isinstance(message, list):
            return message
        kind, *parts = message
        if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](map(self._decode, parts[0]))
        if kind == "mine":
            return Remote(self, int(parts[0]))
        if kind == "yours":
            return self.lent[parts[0]]
        if kind == "pickle" and not self._marker:
            return pickle.loads(base64.b64decode(parts[0]))
        return _BUILDERS[kind](*map(self._decode, parts))


def _parts(value: Any) -> list[Any] | None:
    """Take apart a kind of data that JSON lacks, for one of the `_BUILDERS` to put together."""
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        plain = array.dtype.char if array.dtype.kind in "biufU" else "O"
        dtype = array.dtype.name if array.dtype.kind == "M" else plain
        return ["array", array.ravel().tolist(), dtype, array.shape, value is not array]
    if isinstance(value, pd.DataFrame):
        return ["frame", [column.to_numpy() for _, column in value.items()], *value.axes]
    if isinstance(value, pd.Series):
        return ["series", value.to_numpy(), value.index, value.name]
    if isinstance(value, pd.Index):
        return ["index", value.tolist(), list(value.names)]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return ["record", list(value._fields), list(value)]
    if isinstance(value, dict):
        return ["dict", list(value.items())]
    if isinstance(value, Real):
        return ["float", float(value)]
    return ["ellipsis"] if value is Ellipsis else None


def _array(items: list[Any], dtype: str, shape: tuple[int, ...], scalar: bool) -> Any:
    # Only dtypes of a fixed, small size: a few bytes of JSON must not ask for gigabytes.
    if not (len(dtype) == 1 or dtype.startswith("datetime64")):
        raise ValueError(dtype)
    array = np.fromiter(items, object).astype(dtype).reshape(shape)
    return array[()] if scalar else array


def _frame(columns: list[np.ndarray], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(dict(enumerate(columns)), index).set_axis(names, axis=1)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "array": _array,
    "frame": _frame,
    "series": lambda values, index, name: pd.Series(values, index, name=name),
    "index": lambda labels, names: pd.Index(labels).set_names(names) if labels else pd.Index([]),
    "record": lambda names, items: namedtuple("Record", names, rename=True)(*items),
    "dict": dict,
    "float": float,
    "ellipsis": lambda: Ellipsis,
}


def _overwrite(argument: Any, after: Any) -> None:
    """Change the marker's copy of an argument as the student's function changed its own."""
    if isinstance(argument, pd.DataFrame | pd.Series):
        type(argument).__init__(argument, after)
    elif isinstance(argument, dict):
        argument.clear()
        argument.update(after)
    elif isinstance(argument, list):
        argument[:] = after
    elif isinstance(argument, np.ndarray) and argument.shape == np.shape(after):
        argument[...] = after


def _exception(name: str, base: str, text: str) -> Exception:
    """Return an error that looks like the other side's, and is never a `Hint`."""
    kind = getattr(builtins, base)
    if not issubclass(kind, Exception):
        raise ValueError(base)
    plain = {"__init__": Exception.__init__, "__str__": Exception.__str__}
    error: Exception = type(name, (kind,), plain)(text)
    return error
