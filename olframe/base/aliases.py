"""The types of the data that every part passes around."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Items: TypeAlias = tuple[int, ...]

Facts: TypeAlias = Mapping[str, Any]
"""Side information about one round. Any key may be absent.

``neutral``: True if being named first is no advantage. ``time``: a float, in days since 1970 where the
source had dates. ``scores``: (the first item's, the second's), given only after the prediction.
``continues``: True if the next round is of the same moment, so that neither came before the other.
``timeless``: True if the round is one of a set, whose order means nothing.
"""

State: TypeAlias = Mapping[str, NDArray[Any]]
"""Arrays of numbers, by name."""
