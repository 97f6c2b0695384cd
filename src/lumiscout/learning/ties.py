"""Numbers made fit for ranking, so that the rounding errors of one machine do not decide an order."""

import numpy as np
from numpy.typing import ArrayLike

_BITS = 24  # about seven significant digits


def for_ranking(values: ArrayLike) -> np.ndarray:
    """Round to about seven significant digits.

    Two hosts with the same score in theory differ in the last of sixteen digits, one way or the other, with
    the batch and the processor. Once rounded they are equal, and a stable sort keeps them in their order.

    >>> bool(for_ranking(0.1 + 0.2) == for_ranking(0.3))
    True
    """
    mantissa, exponent = np.frexp(np.asarray(values, dtype=float))
    return np.ldexp(np.rint(mantissa * 2**_BITS), exponent - _BITS)
