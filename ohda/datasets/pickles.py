"""Reading a pickle without running it.

NumPy trusts the state that a pickle gives its dtypes and arrays, and a wrong one crashes it or makes it
follow pointers. So a file reaches only stand-ins, which check what they pass on.
"""

import io
import pickle
from typing import Any

import numpy as np


def load_pickle(content: bytes, *records: type) -> Any:
    """A pickle of plain values, numpy arrays and `records`."""
    unpickler = _Unpickler(io.BytesIO(content))
    unpickler.allowed = {"_codecs.encode"} | {f"{record.__module__}.{record.__name__}" for record in records}
    return unpickler.load()


class _Dtype:
    """NumPy takes anything with a `dtype` for one."""

    def __init__(self, name: str, *ignored: object) -> None:
        self.dtype = np.dtype(name)
        if self.dtype.kind not in "biufSU":
            raise pickle.UnpicklingError(f"it has an array of {self.dtype}, and only plain data is allowed")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array(np.ndarray):
    def __setstate__(self, state: Any) -> None:
        _, shape, dtype, by_columns, content = state
        whole = _from_bytes(content, dtype, shape, "F" if by_columns else "C")
        checked: Any = 1, whole.shape, whole.dtype, False, whole.tobytes()
        super().__setstate__(checked)

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from it is a plain array."""
        return np.asarray(result)[()] if return_scalar else np.asarray(result)


def _from_bytes(content: Any, dtype: Any, shape: Any, order: Any = "C") -> np.ndarray:
    if not isinstance(content, bytes | bytearray):
        raise pickle.UnpicklingError("it has an array without bytes, and only plain data is allowed")
    return np.frombuffer(content, _Dtype(dtype).dtype).reshape(shape, order=order).copy()


_STAND_INS = {
    "numpy.dtype": _Dtype,
    "numpy.ndarray": None,  # only ever an argument of the next; called, it would take any dtype
    "numpy._core.multiarray._reconstruct": lambda *ignored: _Array(0),
    "numpy._core.multiarray.scalar": lambda dtype, content: _from_bytes(content, dtype, ())[()],
    "numpy._core.numeric._frombuffer": _from_bytes,
    "__builtin__.bytes": lambda: b"",  # given a number, the real one would allocate that much
}


class _Unpickler(pickle.Unpickler):
    allowed: set[str]

    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core.", "numpy._core.")  # renamed in numpy 2
        if f"{module}.{name}" in _STAND_INS:
            return _STAND_INS[f"{module}.{name}"]
        if f"{module}.{name}" not in self.allowed:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}, and only plain data is allowed")
        return super().find_class(module, name)
