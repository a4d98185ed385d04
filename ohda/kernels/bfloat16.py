"""Lets one numba kernel read and write float32 or bfloat16. NumPy lacks the latter, so it comes as int16."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_WORD, _HALF = ir.IntType(32), ir.IntType(16)


@intrinsic
def widened(_: Any, stored: Any) -> Any:
    """The float32 value of an array's element."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if stored == types.float32:
            return arguments[0]
        return builder.bitcast(builder.shl(builder.zext(arguments[0], _WORD), _WORD(16)), ir.FloatType())

    return types.float32(stored), emit


@intrinsic
def narrowed(_: Any, value: Any, array: Any) -> Any:
    """A float32 value as an element of the array: the nearest, or at a tie the even one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if array.dtype == types.float32:
            return arguments[0]
        bits = builder.bitcast(arguments[0], _WORD)
        odd = builder.and_(builder.lshr(bits, _WORD(16)), _WORD(1))
        return builder.trunc(
            builder.lshr(builder.add(bits, builder.add(odd, _WORD(0x7FFF))), _WORD(16)), _HALF
        )

    return array.dtype(types.float32, array), emit
