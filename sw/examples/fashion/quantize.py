"""Quantizes the trained network to INT8 and writes it as a TensorFlow Lite model."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from dataset import INPUT_SCALE, INPUT_ZERO_POINT
from network import Floats, Layer, activations
from numpy.typing import ArrayLike, NDArray

SCHEMA = Path(__file__).resolve().parents[2] / "import/tflite/schema.fbs"
OPERATORS = {"CONV_2D": 3, "FULLY_CONNECTED": 9, "SOFTMAX": 25}
Table = dict[str, Any]


class ModelFile:
    """A chain of operators, in the JSON form of the schema."""

    def __init__(self, image_shape: tuple[int, ...]) -> None:
        self._tensors: list[Table] = []
        self._operators: list[Table] = []
        self._buffers: list[Table] = [{}]  # Buffer 0 stands for no data.
        self._latest = self._tensor("image", image_shape, INPUT_SCALE, INPUT_ZERO_POINT)

    def _tensor(self, name: str, shape: tuple[int, ...], scales: ArrayLike, zero_point: int) -> int:
        scale = np.ravel(scales).tolist()
        quantization = {"scale": scale, "zero_point": [zero_point] * len(scale)}
        self._tensors.append({"name": name, "shape": shape, "type": "INT8", "quantization": quantization})
        return len(self._tensors) - 1

    def _constant(self, name: str, values: NDArray[Any], scales: ArrayLike) -> int:
        index = self._tensor(name, values.shape, scales, 0)
        self._tensors[index] |= {"type": values.dtype.name.upper(), "buffer": len(self._buffers)}
        self._buffers.append({"data": list(values.tobytes())})
        return index

    def _operator(self, code: str, constants: list[int], output: int, kind: str, options: Table) -> None:
        self._operators.append(
            {
                "code_index": list(OPERATORS).index(code),
                "inputs": [self._latest, *constants],
                "outputs": [output],
                "options_type": kind,
                "options": options,
            }
        )
        self._latest = output

    def add_layer(self, layer: Layer, seen: Floats) -> None:
        """`seen` is the layer's output on sample images, whose range the int8 output will cover."""
        channels = len(layer.bias)
        dense = seen[0].size == channels
        rows = layer.weights.reshape(channels, -1)
        scales = np.abs(rows).max(axis=None if dense else 1, keepdims=True) / 127
        weights = np.round(rows / scales).astype(np.int8)
        sum_scales = scales.ravel() * self._tensors[self._latest]["quantization"]["scale"][0]
        constants = [
            self._constant(
                f"{layer.name}/weights", weights if dense else weights.reshape(layer.weights.shape), scales
            ),
            self._constant(f"{layer.name}/bias", np.round(layer.bias / sum_scales).astype("<i4"), sum_scales),
        ]

        low, high = min(float(seen.min()), 0), max(float(seen.max()), 0)
        scale = (high - low) / 255
        shape = (1, channels) if dense else (1, *seen.shape[1:])
        output = self._tensor(layer.name, shape, scale, round(-128 - low / scale))
        options: Table = {"activation": "RELU" if layer.relu else "NONE"}
        if dense:
            self._operator("FULLY_CONNECTED", constants, output, "FullyConnectedOptions", options)
        else:
            padding = "SAME" if layer.same_padding else "VALID"
            options |= {"padding": padding, "stride_h": layer.stride, "stride_w": layer.stride}
            self._operator("CONV_2D", constants, output, "Conv2DOptions", options)

    def add_softmax(self) -> None:
        output = self._tensor("probabilities", self._tensors[self._latest]["shape"], 1 / 256, -128)
        self._operator("SOFTMAX", [], output, "SoftmaxOptions", {"beta": 1})

    def write(self, path: Path) -> None:
        ports = {"inputs": [0], "outputs": [self._latest]}
        model = {
            "version": 3,
            "operator_codes": [{"code": code, "short_code": code} for code in OPERATORS.values()],
            "subgraphs": [{"tensors": self._tensors, "operators": self._operators, **ports}],
            "buffers": self._buffers,
        }
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "model.json")
            source.write_text(json.dumps(model))
            subprocess.run(["flatc", "--binary", "-o", folder, SCHEMA, source], check=True)
            shutil.move(source.with_suffix(".tflite"), path)


def write_tflite(network: list[Layer], samples: Floats, path: Path) -> None:
    model = ModelFile((1, *samples.shape[1:]))
    for layer, seen in zip(network, activations(network, samples), strict=True):
        model.add_layer(layer, seen)
    model.add_softmax()
    model.write(path)
