"""A float convnet with its gradients. Images are [batch, row, column, channel]."""

from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass
class Layer:
    """A convolution. One whose filter covers its whole input is a fully connected layer."""

    name: str
    weights: Floats  # [out channel, row, column, in channel]
    bias: Floats
    stride: int = 1
    same_padding: bool = False
    relu: bool = True
    # What the latest forward pass saw, for the backward one.
    _input_shape: tuple[int, ...] = field(init=False)
    _patches: Floats = field(init=False)
    _output: Floats = field(init=False)

    def _padding(self) -> tuple[int, int]:
        """Before and after each axis of a square image, as TensorFlow splits it."""
        length = self._input_shape[1]
        last_start = (length - 1) // self.stride * self.stride
        total = last_start + self.weights.shape[1] - length if self.same_padding else 0
        return total // 2, total - total // 2

    def forward(self, x: Floats) -> Floats:
        self._input_shape = x.shape
        padded = np.pad(x, ((0, 0), self._padding(), self._padding(), (0, 0)))
        windows = sliding_window_view(padded, (1, *self.weights.shape[1:]))
        windows = windows[:, :: self.stride, :: self.stride]
        self._patches = windows.reshape(-1, self.weights[0].size)
        sums = self._patches @ self.weights.reshape(len(self.bias), -1).T + self.bias
        self._output = (np.maximum(sums, 0) if self.relu else sums).reshape(*windows.shape[:3], -1)
        return self._output

    def sum_gradient(self, output_gradient: Floats) -> Floats:
        """The gradient before the ReLU, which the two methods below take."""
        return output_gradient * (self._output > 0) if self.relu else output_gradient

    def parameter_gradients(self, gradient: Floats) -> list[Floats]:
        rows = gradient.reshape(-1, len(self.bias))
        return [(rows.T @ self._patches).reshape(self.weights.shape), rows.sum(axis=0)]

    def input_gradient(self, gradient: Floats) -> Floats:
        batch, length, _, channels = self._input_shape
        before, after = self._padding()
        padded = np.zeros((batch, before + length + after, before + length + after, channels), np.float32)
        rows = gradient.reshape(-1, len(self.bias))
        span = gradient.shape[1] * self.stride
        for y, x in np.ndindex(self.weights.shape[1:3]):
            share = (rows @ self.weights[:, y, x]).reshape(*gradient.shape[:3], channels)
            padded[:, y : y + span : self.stride, x : x + span : self.stride] += share
        return padded[:, before : before + length, before : before + length]


def make_network(random: np.random.Generator) -> list[Layer]:
    def parameters(outputs: int, size: int, inputs: int) -> tuple[Floats, Floats]:
        weights = random.normal(0, (2 / (size * size * inputs)) ** 0.5, (outputs, size, size, inputs))
        return weights.astype(np.float32), np.zeros(outputs, np.float32)

    return [
        Layer("conv1", *parameters(16, 4, 1), stride=2, same_padding=True),  # 14 x 14
        Layer("conv2", *parameters(32, 3, 16), stride=2, same_padding=True),  # 7 x 7
        Layer("conv3", *parameters(32, 3, 32)),  # 5 x 5
        Layer("dense", *parameters(10, 5, 32), relu=False),
    ]


def activations(network: list[Layer], images: Floats) -> list[Floats]:
    """The output of each layer."""
    values = [images]
    for layer in network:
        values.append(layer.forward(values[-1]))
    return values[1:]


def gradients(network: list[Layer], images: Floats, labels: NDArray[np.uint8]) -> list[Floats]:
    """Of the mean cross-entropy, for the weights and the bias of each layer in turn."""
    logits = activations(network, images)[-1]
    gradient = np.exp(logits - logits.max(axis=-1, keepdims=True))
    gradient /= gradient.sum(axis=-1, keepdims=True)
    gradient[np.arange(len(labels)), 0, 0, labels] -= 1
    gradient /= len(labels)
    result: list[Floats] = []
    for layer in reversed(network):
        gradient = layer.sum_gradient(gradient)
        result[:0] = layer.parameter_gradients(gradient)
        if layer is not network[0]:
            gradient = layer.input_gradient(gradient)
    return result
