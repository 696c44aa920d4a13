"""Memory-mapped NumPy arrays."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def load_mapped_array(path: Path) -> NDArray[Any]:
    """Memory-map the `.npy` file `path` as a plain array, which is faster to index than a `memmap`."""
    return np.asarray(np.load(path, mmap_mode="r"))
