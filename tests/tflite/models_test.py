"""The quick part of random_models.py, and real models. CMake gives the command and the presets of its RTL."""

import os
import re
import unittest
from pathlib import Path

import numpy as np
from builder import Operator, Tensor, input_quantization, integers, interpret, model_file, options
from operands import DRAWS, Graph
from random_models import PRODUCTS, check, network, one_operator, presets, run

VTPU = os.environ["VTPU"]
RTL_CHIPS = os.environ["VTPU_RTL_CHIPS"].split()
ROOT = Path(__file__).resolve().parents[2]
ISA = ("--backend", "isa")


class OperatorsTest(unittest.TestCase):
    def test_each_operator_in_each_mode(self):
        """The Tang Nano has no floating point."""
        for name, (_, modes) in DRAWS.items():
            for mode in modes if name in PRODUCTS else sorted({*modes} - {"float16", "hybrid"}):
                for seed in range(int(os.environ.get("VTPU_SEEDS", 2))):
                    with self.subTest(name, mode=mode, seed=seed):
                        graph = one_operator(name, mode, seed)
                        check(
                            VTPU,
                            graph,
                            *ISA,
                            "--chip",
                            "edge" if graph.needs_floating_point else "tangnano20k",
                        )

    def test_products_at_the_default_precision(self):
        for name in PRODUCTS:
            with self.subTest(name):
                check(VTPU, one_operator(name, "float", 9), *ISA, precision="default")

    def test_the_importer_the_manual_and_these_tests_have_the_same_operators(self):
        sources = "".join(path.read_text() for path in (ROOT / "sw/import/tflite").glob("*.cc"))
        section = (ROOT / "docs/tflite.md").read_text().split("## Operators")[1].split("##")[0]
        rows = [line for line in section.splitlines() if line.startswith("|")]
        self.assertCountEqual(set(re.findall(r"\bCode::(\w+)", sources)), DRAWS)
        self.assertCountEqual(
            [name for row in rows for name in re.findall(r"`([A-Z]\w+)`", row.split("|")[1])], DRAWS
        )

    def test_an_option_from_a_later_format_is_refused(self):
        graph = Graph(1, "float")
        graph.apply("SOFTMAX", [graph.input([3])], options("Softmax", beta=1))

        def pack_with_one_more_field(builder):
            builder.StartObject(2)
            builder.PrependInt32Slot(1, 7, 0)
            return builder.EndObject()

        graph.operators[0].options.Pack = pack_with_one_more_field
        with self.assertRaisesRegex(
            AssertionError, "(?s)status 2.*SOFTMAX 't1': its option number 1 is unknown"
        ):
            check(VTPU, graph, *ISA)

    def test_a_huge_result_is_refused_by_name(self):
        """These files declare no shape for it, so nothing contradicts the size."""
        huge = integers([1 << 30])
        for name, inputs, message in (
            ("TILE", lambda x: [x, huge], r"the result is float32\[3221225472\], and the limit is"),
            ("MIRROR_PAD", lambda x: [x, integers([[0, 1 << 30]])], "an axis of 1073741824 entries"),
        ):
            x, y = Tensor(np.zeros(3, np.float32)), Tensor(np.zeros((), np.float32))
            file = model_file([Operator(name, inputs(x), outputs=[y])], [x], [y])
            with self.assertRaisesRegex(AssertionError, f"(?s)status 2.*{name} 't2': .*{message}"):
                run(VTPU, file, [x.data], 1, ISA)

    def test_a_free_batch_axis_takes_any_size(self):
        graph = Graph(1, "int8")
        x = graph.add_input(graph.encode(graph.normal([1, 5, 3]), free_batch=True))
        sizes = graph.apply("SHAPE", [x], options("Shape", outType=2), dtype=np.int32)
        batch = graph.move("SLICE", sizes, [sizes, integers([0]), integers([1])])
        shape = graph.move("CONCATENATION", sizes, [batch, integers([15])], options("Concatenation"))
        graph.move("RESHAPE", x, [x, shape]).free_batch = True
        samples = graph.random.integers(-128, 128, (4, 5, 3), np.int8)
        for arguments in (ISA, (*ISA, "--shape", "t0=4x5x3")):
            np.testing.assert_array_equal(
                run(VTPU, graph.file(), [samples], 1, arguments), [samples.reshape(4, 15)]
            )

    def test_a_free_batch_axis_counts_samples_unless_it_is_set(self):
        graph = Graph(1, "int8")
        x = graph.add_input(graph.encode(graph.normal([1, 5, 3]), free_batch=True))
        graph.apply("SHAPE", [x], options("Shape", outType=2), dtype=np.int32)
        samples = [np.zeros((2, 5, 3), np.int8)]
        for arguments, shapes in (ISA, [1, 5, 3, 1, 5, 3]), ((*ISA, "--shape", "t0=2x5x3"), [2, 5, 3]):
            self.assertEqual(run(VTPU, graph.file(), samples, 1, arguments)[0].tolist(), shapes)


class NetworksTest(unittest.TestCase):
    def check_seeds(self, seeds, chip, backend):
        has_floating_point = presets(VTPU)[chip]
        for seed in seeds:
            graph = network(seed)
            if has_floating_point or not graph.needs_floating_point:
                with self.subTest(seed=seed, chip=chip):
                    check(VTPU, graph, "--chip", chip, "--backend", backend)

    def test_on_the_isa_model(self):
        for chip in presets(VTPU):
            self.check_seeds(range(12), chip, "isa")

    def test_on_the_rtl(self):
        for chip in sorted({*RTL_CHIPS} - {"cloud"}):
            self.check_seeds(range(12, 18), chip, "rtl")


@unittest.skipUnless(
    "VTPU_TEST_DATA" in os.environ, "VTPU_TEST_DATA does not name a folder with mlperf-tiny/ in it"
)
class FloatMlperfTinyTest(unittest.TestCase):
    def check_samples(self, count, *device):
        for name in ("anomaly", "kws", "resnet8", "vww"):
            folder = Path(os.environ["VTPU_TEST_DATA"], "mlperf-tiny", name)
            file, inputs = (folder / "model_float.tflite").read_bytes(), real_inputs(folder)[:count]
            expected = np.concatenate([interpret(file, [sample[None]])[0] for sample in inputs])
            for precision, tolerance in (("default", 5e-2), ("highest", 2e-2 if name == "kws" else 1e-4)):
                with self.subTest(name, precision=precision):
                    (results,) = run(VTPU, file, [inputs], 1, [*device, "--precision", precision])
                    np.testing.assert_allclose(
                        results, expected, rtol=0, atol=tolerance * np.abs(expected).max()
                    )

    def test_on_the_isa_model(self):
        self.check_samples(4, *ISA)

    @unittest.skipUnless("edge" in RTL_CHIPS, "the edge RTL is not built")
    def test_on_the_rtl(self):
        self.check_samples(1, "--chip", "edge")


def real_inputs(folder):
    """What the INT8 model's inputs stand for."""
    scale, zero = input_quantization((folder / "model.tflite").read_bytes())
    return (np.load(folder / "inputs.npy").astype(np.float32) - zero) * scale
