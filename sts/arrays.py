"""Names the array types that cross module boundaries."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

# What a fitted object needs to work again: nested dicts and lists of JSON values and arrays.
State: TypeAlias = dict[str, Any]
