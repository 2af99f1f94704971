"""Records, which give a kernel's state named fields."""

from typing import Any

import numpy as np


def record(**fields: Any) -> np.dtype[np.void]:
    """The type of a record. A field is a NumPy type, or a pair of a type and a shape."""
    return np.dtype(list(fields.items()), align=True)
