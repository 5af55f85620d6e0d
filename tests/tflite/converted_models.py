"""Holds vtpu against the interpreter on what keras_networks.py wrote. Other options go to `vtpu run`."""

import argparse
import sys
from pathlib import Path

import numpy as np
from ai_edge_litert.schema_py_generated import ModelT
from builder import input_quantization, interpret, packed, quantized
from random_models import run

# Of an output's largest value. In a hybrid network, a rounding error can become a whole level.
TOLERANCES = {"float": 1e-3, "float16": 1e-3, "hybrid": 5e-2, "int8": 0, "uint8": 0}


def relative_error(result, expected):
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    expected = expected.astype(float)
    return np.abs(result - expected).max() / np.abs(expected).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vtpu", type=lambda path: Path(path).resolve())
    parser.add_argument("models", type=Path, nargs="+")
    options, arguments = parser.parse_known_args()
    failed = False
    for path in options.models:
        name, conversion = path.stem.split("-")
        file, x = path.read_bytes(), np.load(path.with_name(f"{name}.npy"))
        if conversion == "uint8":
            x = quantized(x, *input_quantization(file), np.uint8).data
        expected = interpret(packed(ModelT.InitFromPackedBuf(file)), [x])
        results = run(options.vtpu, file, [x], len(expected), ["--precision", "highest", *arguments])
        # Python's own max() can pass over a NaN.
        error = np.max([relative_error(a, b) for a, b in zip(results, expected, strict=True)])
        passed = error <= TOLERANCES[conversion]
        print(
            f"{path.stem}: off by {error:.2g} of the largest value{'' if passed else ', which is too much'}"
        )
        failed |= not passed
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
