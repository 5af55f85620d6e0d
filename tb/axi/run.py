"""Compiles a convnet with the command VTPU, and runs network_bench.py on `make verilog`'s chip in Icarus."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from cocotb_tools.runner import get_results, get_runner

FOLDER = Path("build/axi").resolve()

# It is all in integers, so ONNX Runtime's bytes are the only right ones.
NETWORK = """
<ir_version: 9, opset_import: ["": 19]>
network (uint8[1, 3, 8, 8] x) => (int32[1, 10] y)
<float one = {1}, float scale = {256}, uint8 middle = {128}, uint8 floor = {0}, int8 zero = {0}> {
  features = QLinearConv<pads = [1, 1, 1, 1]>(x, one, middle, filters, one, zero, scale, floor, biases)
  pooled = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(features)
  flat = Flatten(pooled)
  y = MatMulInteger(flat, weights)
}
"""


def write_network(vtpu):
    dice = np.random.default_rng(1)
    model = onnx.parser.parse_model(NETWORK)
    for name, values in {
        "filters": dice.integers(-63, 64, (6, 3, 3, 3), np.int8),
        "biases": dice.integers(-5000, 5000, 6, np.int32),
        "weights": dice.integers(-63, 64, (6 * 4 * 4, 10), np.int8),
    }.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    onnx.save(model, FOLDER / "network.onnx")
    x = dice.integers(0, 256, (1, 3, 8, 8), np.uint8)
    np.save(FOLDER / "x.npy", x)
    np.save(FOLDER / "y.npy", *onnxruntime.InferenceSession(FOLDER / "network.onnx").run(None, {"x": x}))
    subprocess.run(
        [vtpu, "compile", "network.onnx", "--chip", "tiny", "-o", "network.vtpu"], cwd=FOLDER, check=True
    )


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_network(Path(sys.argv[1]).resolve())
    runner = get_runner("icarus")
    runner.build(
        sources=["build/verilog/tiny.v"], hdl_toplevel="tpu", build_dir=FOLDER, timescale=("1ns", "1ns")
    )
    results = runner.test("tb.axi.network_bench", "tpu", extra_env={"NETWORK": str(FOLDER)})
    tests, failures = get_results(results)
    sys.exit(tests == 0 or failures != 0)
