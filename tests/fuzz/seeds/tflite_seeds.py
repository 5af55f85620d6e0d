"""Writes the tests' smallest model of each operator and mode, and some networks, into a folder."""

import sys
from pathlib import Path

from ai_edge_litert import schema_py_generated as schema
from builder import packed
from operands import DRAWS
from random_models import network, one_operator


def without_result_shapes(file):
    """Then a changed operand is not refused merely for the shape that it leads to."""
    model = schema.ModelT.InitFromPackedBuf(file)
    [graph] = model.subgraphs
    for op in graph.operators:
        for index in op.outputs:
            graph.tensors[index].shape = []
    return packed(model)


folder = Path(sys.argv[1])
for name, (_, modes) in DRAWS.items():
    for mode in modes:
        file = min((one_operator(name, mode, seed).file() for seed in range(3)), key=len)
        (folder / f"{name}-{mode}.tflite").write_bytes(without_result_shapes(file))
for seed in range(24):
    (folder / f"network-{seed}.tflite").write_bytes(network(seed).file())
