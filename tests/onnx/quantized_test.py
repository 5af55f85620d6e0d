"""What ONNX Runtime's quantizers write. A chip without floats shows that a model stays in integers."""

import itertools
import re

import numpy as np
from harness import DEVICES, ISA, CommandTest
from quantizer import quantize, quantize_dynamically, with_byte_ports
from runs import HIGHEST, Refused, assert_agree, assert_layers_within_one_step, parse, reference, run

INTEGERS_ONLY = (*ISA, "--chip", "ulx3s")


class QuantizedTest(CommandTest):
    def floats(self, *shape):
        return self.random.standard_normal(shape, np.float32)

    def network(self):
        graph = """(float[1, 3, 13, 11] x) => (float[1, 7] y) {
            stem = Conv<pads = [1, 1, 1, 1], strides = [2, 1]>(x, w1, b1)
            lit = Relu(stem)
            pooled = MaxPool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(lit)
            depthwise = Conv<group = 10, pads = [1, 1, 1, 1]>(pooled, w2, b1)
            leaky = LeakyRelu(depthwise)
            sum = Add(leaky, pooled)
            squeezed = GlobalAveragePool(sum)
            gate = Sigmoid(squeezed)
            gated = Mul(sum, gate)
            smooth = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(gated)
            both = Concat<axis = 1>(smooth, leaky)
            mean = GlobalAveragePool(both)
            flat = Flatten(mean)
            hidden = MatMul(flat, w3)
            y = Gemm<transB = 1>(hidden, w4, b4) }"""
        shapes = {
            "w1": (10, 3, 3, 3),
            "b1": (10,),
            "w2": (10, 1, 3, 3),
            "w3": (20, 9),
            "w4": (7, 9),
            "b4": (7,),
        }
        model = parse(graph, **{name: self.floats(*shape) / 4 for name, shape in shapes.items()})
        del model.opset_import[1:]
        return model, {"x": self.floats(1, 3, 13, 11)}

    def test_every_format_stays_in_integers(self):
        model, feeds = self.network()
        for qdq, signed, per_channel in itertools.product((False, True), repeat=3):
            with self.subTest(qdq=qdq, signed=signed, per_channel=per_channel):
                quantized = quantize(model, feeds, qdq, signed, per_channel)
                assert_layers_within_one_step(*with_byte_ports(quantized, feeds), device=INTEGERS_ONLY)
                assert_agree(run(quantized, feeds, device=INTEGERS_ONLY), run(quantized, feeds), 0)

    def test_floats_enter_and_leave_a_chip_without_floating_point(self):
        graph = "(float[n] x) => (q, y) { q = QuantizeLinear(x, s, z) y = DequantizeLinear(q, s, z) }"
        for scale, zero in [
            (0.25, np.uint8(0)),
            (0.0173, np.uint8(255)),
            (3.3, np.int8(-128)),
            (1e-7, np.int8(5)),
        ]:
            halves = np.arange(-600, 600, dtype=np.float32) / 2 * np.float32(scale)
            ends = np.float32([0, -0.0, 1e-42, 1e38, -1e38, np.inf, -np.inf])
            feeds = {"x": np.concatenate([halves, *(np.nextafter(halves, end) for end in ends[-2:]), ends])}
            model = parse(graph, s=np.float32(scale), z=zero)
            assert_agree(run(model, feeds, device=INTEGERS_ONLY), reference(model, feeds), 0)

    def test_a_chip_s_refusal_suggests_a_cut_that_runs(self):
        graph = """(float[2, 4] x) => (float[2, 3] y, float[2, 3] other) {
            scores = MatMul(x, w) y = Softmax(scores) other = MatMul(x, v) }"""
        feeds = {"x": self.floats(2, 4)}
        model = quantize(parse(graph, w=self.floats(4, 3), v=self.floats(4, 3)), feeds, True, True, False)
        with self.assertRaisesRegex(
            Refused, "1 of .*\n  Softmax .*: the chip has no floating point"
        ) as caught:
            run(model, feeds, device=INTEGERS_ONLY)
        cut = re.findall(r"--output (\S+)=", str(caught.exception))
        self.assertCountEqual(cut, ["scores_DequantizeLinear_Output", "other"])
        for names in (cut, ["other"]):
            assert_agree(
                run(model, feeds, device=INTEGERS_ONLY, outputs=names), run(model, feeds, outputs=names), 0
            )

    def test_a_byte_input_has_the_scale_that_decodes_it(self):
        model = parse("""(int8[1, 2] x) => (y) {
            scale = Constant<value = float {0.5}>()
            turned = Transpose(x) flat = Flatten(turned) y = DequantizeLinear(flat, scale) }""")
        assert_agree(run(model, {"x": np.float32([[1.4, -3]])}), {"y": np.float32([[1.5], [-3]])}, 0)

    def test_the_quantizer_s_options_on_each_device(self):
        model, feeds = self.network()
        for options in [
            {},
            {"ActivationSymmetric": True, "QDQKeepRemovableActivations": True},
            {"AddQDQPairToWeight": True, "DedicatedQDQPair": True, "QuantizeBias": False},
            {"UseQDQContribOps": True},
        ]:
            quantized = quantize(model, feeds, True, True, True, extra_options=options)
            for device in [d for d in DEVICES if "cloud" not in d]:
                with self.subTest(options=options, device=device):
                    assert_layers_within_one_step(quantized, feeds, device=device)

    def test_softmax_and_where_as_operators(self):
        model = parse(
            "(float[3, 9] x, bool[3, 9] c) => (float[3, 9] y) { s = Softmax(x) y = Where(c, s, x) }"
        )
        feeds = {"x": self.floats(3, 9), "c": self.floats(3, 9) > 0}
        quantized = quantize(
            model, feeds, False, False, False, extra_options={"ForceQuantizeNoInputCheck": True}
        )
        self.assertLessEqual(
            {"QLinearSoftmax", "QLinearWhere"}, {node.op_type for node in quantized.graph.node}
        )
        assert_layers_within_one_step(quantized, feeds)

    def test_a_quantized_average_counts_its_overhang(self):
        pool = "QLinearAveragePool<kernel_shape = [3], strides = [2], ceil_mode = 1, count_include_pad = 1>"
        graph = f"(uint8[1, 1, 4] x) => (y) {{ y = com.microsoft.{pool}(x, s, z, s, z) }}"
        model, feeds = parse(graph, s=np.float32(1), z=np.uint8(20)), {"x": np.full((1, 1, 4), 200, np.uint8)}
        assert_agree(run(model, feeds), reference(model, feeds))

    def product(self, scales, bias, ending="Identity(biased)"):
        graph = f"""(int8[64, 32] x) => (int8[64, 3] y) {{
            real = DequantizeLinear(x, one, zero)
            weights = DequantizeLinear(w, scales)
            sums = MatMul(real, weights)
            biased = Add(sums, bias)
            ended = {ending}
            y = QuantizeLinear(ended, one, zero) }}"""
        numbers = {"one": 1, "low": -20.4, "high": 6, "scales": scales, "bias": bias}
        weights = np.int8(np.abs(self.integers((32, 3)) // 2))
        return parse(graph, zero=np.int8(-3), w=weights, **{n: np.float32(v) for n, v in numbers.items()})

    def test_a_bias_that_leaves_the_sums_no_room(self):
        model = self.product([2e-8, 2e-8, 1e-3], [2e-8 * (2**31 - 999), -2e-8 * (2**31 - 999), 1])
        assert_layers_within_one_step(model, {"x": self.integers((64, 32))}, device=INTEGERS_ONLY)

    def test_sums_that_are_coarser_than_the_result(self):
        x = np.full((64, 32), -3, np.int8)
        x[np.arange(64), np.arange(64) % 32] = self.random.integers(-4, -1, 64)
        x[:4] = self.integers((4, 32))
        model = self.product([4000, 7.3, 0.01], [17, -3.4, 0.5])
        assert_layers_within_one_step(model, {"x": x}, device=INTEGERS_ONLY)

    def test_a_clamp_joins_the_requantization(self):
        for ending in ("Relu(biased)", "Clip(biased, low, high)"):
            model = self.product([1e-3, 2e-3, 3e-3], [1, 2, 3], ending)
            assert_layers_within_one_step(model, {"x": self.integers((64, 32))}, device=INTEGERS_ONLY)

    def test_any_function_of_one_byte_is_a_table(self):
        graph = """(uint8[256] x) => (int8[256] y) {
            real = DequantizeLinear(x, scale, zero)
            gate = Sigmoid(real) swish = Mul(real, gate) scaled = Div(swish, scale) wave = Sin(scaled)
            y = QuantizeLinear(wave, scale, signed_zero) }"""
        model = parse(graph, scale=np.float32(0.03), zero=np.uint8(99), signed_zero=np.int8(5))
        assert_layers_within_one_step(model, {"x": np.arange(256, dtype=np.uint8)}, device=INTEGERS_ONLY)

    def test_dynamic_quantization(self):
        lstm = 'y = LSTM<hidden_size = 5, direction = "bidirectional">(x, w, r)'
        for node, x, w, expected in [
            ("y = MatMul(x, w)", (2, 5, 19), (19, 7), "MatMulInteger"),
            ("y = Conv<pads = [1, 0, 1, 0]>(x, w)", (1, 3, 6, 5), (4, 3, 3, 2), "ConvInteger"),
            (lstm, (3, 2, 4), (2, 20, 4), "DynamicQuantizeLSTM"),
        ]:
            axes = "a, b, c" if "MatMul" in node else "a, b, c, d"
            graph = f"(float{list(x)} x) => (float[{axes}] y) {{ {node} }}"
            model = parse(graph, w=self.floats(*w), r=self.floats(2, 20, 5))
            for signed, per_channel in [(False, False), (True, False), (True, True)]:
                with self.subTest(expected, signed=signed, per_channel=per_channel):
                    quantized = quantize_dynamically(model, signed, per_channel=per_channel)
                    self.assertIn(expected, [node.op_type for node in quantized.graph.node])
                    feeds = {"x": self.floats(*x)}
                    assert_agree(run(quantized, feeds, *HIGHEST), reference(quantized, feeds))
