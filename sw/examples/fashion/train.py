"""Trains the demo's convnet on Fashion-MNIST, and writes it as an INT8 TensorFlow Lite model."""

import argparse
import math
from pathlib import Path

import dataset
import numpy as np
from network import Floats, Layer, activations, gradients, make_network
from numpy.typing import NDArray
from quantize import write_tflite

BATCH = 64
PEAK_RATE = 4e-3
CALIBRATION_IMAGES = 1000


def brightness(images: NDArray[np.int8]) -> Floats:
    return (images.astype(np.float32) - dataset.INPUT_ZERO_POINT) * np.float32(dataset.INPUT_SCALE)


class Adam:
    def __init__(self, parameters: list[Floats]) -> None:
        self._state = [(each, np.zeros_like(each), np.zeros_like(each)) for each in parameters]
        self.steps = 0

    def step(self, slopes: list[Floats], rate: float) -> None:
        self.steps += 1
        rate *= math.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
        for (parameter, mean, square), slope in zip(self._state, slopes, strict=True):
            # The tiny terms keep a dead unit's averages from decaying into subnormals, which are slow.
            mean += 0.1 * (slope - mean + 1e-20)
            square += 0.001 * (slope * slope - square + 1e-16)
            parameter -= rate * mean / np.sqrt(square)


def accuracy(network: list[Layer], images: NDArray[np.int8], labels: NDArray[np.uint8]) -> float:
    logits = [activations(network, brightness(part))[-1] for part in np.array_split(images, 100)]
    return float(np.mean(np.concatenate(logits).argmax(axis=-1).ravel() == labels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the .tflite file to write")
    parser.add_argument("--epochs", type=int, default=5)
    arguments = parser.parse_args()

    images, labels = dataset.load("train")
    random = np.random.default_rng(0)
    network = make_network(random)
    optimizer = Adam([each for layer in network for each in (layer.weights, layer.bias)])
    batches = len(images) // BATCH
    for epoch in range(arguments.epochs):
        for batch in np.array_split(random.permutation(len(images)), batches):
            rate = PEAK_RATE * (1 - optimizer.steps / (arguments.epochs * batches))
            optimizer.step(gradients(network, brightness(images[batch]), labels[batch]), rate)
        print(f"epoch {epoch + 1} of {arguments.epochs}", flush=True)
    write_tflite(network, brightness(images[:CALIBRATION_IMAGES]), arguments.output)
    print(f"test accuracy before quantization: {accuracy(network, *dataset.load('t10k')):.2%}")


if __name__ == "__main__":
    main()
