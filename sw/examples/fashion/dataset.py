"""Reads Fashion-MNIST as Debian's dataset-fashion-mnist installs it."""

import gzip
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

FOLDER = Path("/usr/share/datasets/fashion-mnist")
CLASSES = (
    "T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"
)  # fmt: skip

# The model's input q stands for the brightness INPUT_SCALE * (q - INPUT_ZERO_POINT), from 0 to 1.
INPUT_SCALE = 1 / 255
INPUT_ZERO_POINT = -128


def read_idx(name: str) -> NDArray[np.uint8]:
    """An IDX file is a rank in its fourth byte, big-endian sizes, and the data."""
    path = FOLDER / name
    if not path.exists():
        raise SystemExit(f"{path} is missing: install the Debian package dataset-fashion-mnist")
    data = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(data, ">u4", count=data[3], offset=4)
    return np.frombuffer(data, np.uint8, offset=4 + shape.nbytes).reshape(shape)


def load(part: Literal["train", "t10k"]) -> tuple[NDArray[np.int8], NDArray[np.uint8]]:
    """The images as the model takes them, int8[n, 28, 28, 1], and their classes."""
    pixels = read_idx(f"{part}-images-idx3-ubyte.gz")[..., np.newaxis]
    images = (pixels.astype(np.int16) + INPUT_ZERO_POINT).astype(np.int8)
    return images, read_idx(f"{part}-labels-idx1-ubyte.gz")
