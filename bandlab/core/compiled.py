"""How inner loops are compiled."""

import hashlib
import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

COMPILE_NOTICE = "bandlab is compiling this method for your processor; later runs skip this."

# Sums may be reordered so that loops vectorise; NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function on first use and keep it on disk. It runs without the GIL."""
    compiled: Any = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    if is_jitted(compiled):
        compiled._cache = _Cache(function)  # type: ignore[attr-defined]
    return compiled


class _Cache(FunctionCache):
    """Numba's cache notices a change only in a kernel's own file. This one follows its calls.

    Otherwise an upgrade could leave a kernel running its old copy of another.
    """

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        sources = sorted({inspect.getfile(each) for each in _called_by(self._py_func, set())})
        digests = [hashlib.sha256(Path(source).read_bytes()).hexdigest() for source in sources]
        return (*super()._index_key(signature, codegen), *digests)


def _called_by(function: Any, found: set[Any]) -> set[Any]:
    for name in function.__code__.co_names:
        callee = function.__globals__.get(name)
        if is_jitted(callee) and callee.py_func not in found:
            found.add(callee.py_func)
            _called_by(callee.py_func, found)
    return found


class _CompileNotice(event.Listener):
    """Explains the pause the first time that a process has to compile."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
        ours = str(compilation.data["dispatcher"].py_func.__module__).startswith("bandlab.")
        if ours and not self.given:
            self.given = True
            logging.getLogger("bandlab").warning(COMPILE_NOTICE)

    def on_end(self, compilation: event.Event) -> None:
        """Nothing to add: the result follows."""


event.register("numba:compile", _CompileNotice())
