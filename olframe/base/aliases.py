"""The types of the data that every part passes around."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Items = tuple[int, ...]

type Facts = Mapping[str, Any]
"""Side information about one round. Any key may be absent.

``neutral``: True if being named first is no advantage. ``time``: a float, in days since 1970 where the
source had dates. ``scores``: (the first item's, the second's), given only after the prediction.
``continues``: True if the next round is of the same moment, so that neither came before the other.
``timeless``: True if the round is one of a set, whose order means nothing.
"""

type State = Mapping[str, NDArray[Any]]
"""Arrays of numbers, by name."""
