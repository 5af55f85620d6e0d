"""Plots the roofline that the RTL of `v1` measures, from an INT8 perceptron at many batch sizes."""

import argparse
import itertools
import json
import subprocess
import tempfile
import tomllib
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

MEMORY = Path(__file__).with_name("memory.toml")
CLOCK_HZ = tomllib.loads(MEMORY.read_text())["clock"]["chip_mhz"] * 1e6
PEAK_MACS = 256 * 256 * CLOCK_HZ
PEAK_BYTES = 34e9
PUBLISHED_RIDGE = 1350

# Narrow at both ends, since here the samples share the memory with the weights.
WIDTHS = [256, *[1024] * 9, 256]
# Each weight meets each sample once, so a batch's size is its multiply-accumulates for a byte of weights.
BATCHES = [128, 256, 512, 1024, 1400, 2048, 4096]


def perceptron(random: np.random.Generator) -> onnx.ModelProto:
    constants = {"one": np.array(1, np.float32), "zero": np.array(0, np.int8)}
    nodes = []
    for i, shape in enumerate(itertools.pairwise(WIDTHS)):
        constants[f"w{i}"] = matrix = random.integers(-127, 128, shape, np.int8)
        constants[f"s{i}"] = np.array(1 / matrix.std() / shape[0] ** 0.5, np.float32)
        operands = [f"x{i}", "one", "zero", f"w{i}", f"s{i}", "zero", "one", "zero"]
        nodes.append(helper.make_node("QLinearMatMul", operands, [f"x{i + 1}"]))
    first, last = (
        helper.make_tensor_value_info(f"x{i}", onnx.TensorProto.INT8, ["batch", WIDTHS[i]])
        for i in (0, len(nodes))
    )
    weights = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    return helper.make_model(helper.make_graph(nodes, "perceptron", [first], [last], weights))


def macs_per_second(vtpu: Path, folder: Path, samples: NDArray[np.int8]) -> float:
    """Fails unless the RTL gives the ISA model's bytes."""
    np.save(folder / "x.npy", samples)
    run = [
        str(vtpu),
        "run",
        "model.onnx",
        "--chip",
        "v1",
        "--shape",
        f"batch={len(samples)}",
        "--input",
        "x.npy",
    ]
    on_model = ["--backend", "isa", "--output", "y.npy"]
    on_rtl = ["--memory", str(MEMORY.resolve()), "--expect", "y.npy", "--report", "report.json"]
    for options in (on_model, on_rtl):
        subprocess.run(run + options, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    report = json.loads((folder / "report.json").read_text())
    return float(report["macs"] / report["cycles"] * CLOCK_HZ)


def plot(rates: list[float], ridge: float, path: Path) -> None:
    figure, axes = plt.subplots(figsize=(7, 4), layout="tight")
    corners = np.array([BATCHES[0] / 1.5, PEAK_MACS / PEAK_BYTES, BATCHES[-1] * 1.5])
    roof = np.minimum(corners * PEAK_BYTES, PEAK_MACS)
    axes.loglog(corners, roof / 1e12, color="gray", label=f"Peak, with its ridge at {PUBLISHED_RIDGE:,}")
    axes.loglog(BATCHES, np.array(rates) / 1e12, "o", label=f"Simulated RTL, with its ridge at {ridge:,.0f}")
    axes.set(
        xlabel="Multiply-accumulates for a byte of weights", ylabel="Trillion multiply-accumulates a second"
    )
    axes.minorticks_off()
    axes.set_xticks(BATCHES, map(str, BATCHES))
    axes.set_yticks([5, 10, 20, 45], ["5", "10", "20", "45"])
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vtpu", type=Path, help="a command that holds the RTL of v1")
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()

    random = np.random.default_rng(0)
    rates = []
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(perceptron(random), f"{folder}/model.onnx")
        for batch in BATCHES:
            samples = random.integers(-64, 64, (batch, WIDTHS[0]), np.int8)
            rates.append(macs_per_second(arguments.vtpu.resolve(), Path(folder), samples))
            print(
                f"Batch {batch:5}: {rates[-1] / 1e12:5.2f} T MAC/s, {rates[-1] / PEAK_MACS:5.1%}", flush=True
            )

    bandwidth = max(rate / batch for rate, batch in zip(rates, BATCHES, strict=True))
    ridge = max(rates) / bandwidth
    print(f"Weights arrive at up to {bandwidth / 1e9:.1f} GB/s, so the ridge is at {ridge:,.0f}")
    plot(rates, ridge, arguments.picture)


if __name__ == "__main__":
    main()
