"""Writes arrays in each type, order and version of the format into the folder that is given."""

import itertools
import sys
from pathlib import Path

import numpy as np

TYPES = ("i1", ">u2", "<i4", ">i8", "<f2", "<f4", ">f8", "?")

for number, (dtype, shape) in enumerate(itertools.product(TYPES, [(), (0,), (3,), (2, 1, 3)])):
    array = np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape, order="CF"[number // 4 % 2])
    with (Path(sys.argv[1]) / f"{number}.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version=(1 + number % 3, 0))
