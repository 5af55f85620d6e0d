"""Turns Fashion-MNIST's test images into the model's input, and shows what the chip made of them."""

import argparse
from pathlib import Path

import dataset
import numpy as np
from numpy.typing import NDArray

SHADES = " .:-=+*#%@"
PICTURES = 6
PICTURES_ACROSS = 3


def prepare(folder: Path, count: int) -> None:
    images, labels = dataset.load("t10k")
    if not 1 <= count <= len(images):
        raise SystemExit(f"--count must be from 1 to {len(images)}, but is {count}")
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "images.npy", images[:count])
    np.save(folder / "labels.npy", labels[:count])
    (folder / "classes.txt").write_text("\n".join(dataset.CLASSES) + "\n")


def card(image: NDArray[np.int8], label: int, scores: NDArray[np.int8]) -> list[str]:
    """A picture over its verdict. A character stands for two rows of pixels, as it is tall."""
    brightness = image[:, 1:-1, 0].reshape(len(image) // 2, 2, -1).mean(axis=1) - dataset.INPUT_ZERO_POINT
    lines = ["".join(SHADES[int(value * len(SHADES) / 256)] for value in row) for row in brightness]
    guess = int(scores.argmax())
    lines.append(f"chip:  {dataset.CLASSES[guess]} ({(int(scores[guess]) + 128) / 256:.0%})")
    lines.append(f"label: {dataset.CLASSES[label]}")
    return [line.ljust(len(lines[0])) for line in lines]


def show(folder: Path) -> None:
    images, labels, scores = (np.load(folder / f"{name}.npy") for name in ("images", "labels", "scores"))
    if scores.shape != (len(images), len(dataset.CLASSES)):
        raise SystemExit(
            f"scores.npy has the shape {scores.shape}, for {len(images)} images: run the model again"
        )
    cards = list(map(card, images[:PICTURES], labels, scores))
    for first in range(0, len(cards), PICTURES_ACROSS):
        print()
        for parts in zip(*cards[first : first + PICTURES_ACROSS], strict=True):
            print(" ".join(parts).rstrip())
    right = np.count_nonzero(scores.argmax(axis=1) == labels)
    print(f"\n{right} of {len(labels)} images classified correctly ({right / len(labels):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("prepare", "show"))
    parser.add_argument("folder", type=Path, help="holds images.npy, labels.npy, classes.txt and scores.npy")
    parser.add_argument("--count", type=int, default=20, help="how many images to prepare (default: 20)")
    arguments = parser.parse_args()
    try:
        if arguments.step == "prepare":
            prepare(arguments.folder, arguments.count)
        else:
            show(arguments.folder)
    except OSError as error:
        raise SystemExit(error) from error


if __name__ == "__main__":
    main()
