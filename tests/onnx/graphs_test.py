"""What the node tests leave out: open shapes, control flow, functions, old opsets and recurrent layers."""

import itertools

import numpy as np
from harness import CommandTest
from runs import HIGHEST, Refused, assert_agree, parse, reference, run


class GraphTest(CommandTest):
    def floats(self, *shape):
        return self.random.standard_normal(shape, np.float32)

    def agrees(self, model, **feeds):
        assert_agree(run(model, feeds, *HIGHEST), reference(model, feeds))

    def test_shape_arithmetic_follows_the_inputs(self):
        graph = """(float[1, tokens, width] x, int64[1, tokens] mask) => (heads, positions) {
            sizes = Shape(x)
            count = Gather(sizes, one)
            width = Slice(sizes, two, three)
            half = Div(width, two)
            listed = Unsqueeze(count, first)
            shape = Concat<axis = 0>(listed, two, half)
            heads = Reshape(x, shape)
            all = Range(zero, count, one)
            positions = Mul(all, mask) }"""
        model = parse(graph, zero=0, one=1, first=[0], two=[2], three=[3])
        for tokens, width in [(1, 2), (7, 6)]:
            self.agrees(model, x=self.floats(1, tokens, width), mask=self.random.integers(0, 2, (1, tokens)))

    def test_a_shape_from_data_is_refused(self):
        model = parse("(int64[1, 2] s) => (y) { t = Squeeze(s) y = ConstantOfShape(t) }")
        with self.assertRaisesRegex(Refused, "ConstantOfShape 'y': the shape must be known .* data in 's'"):
            run(model, {"s": np.array([[2, 3]])})

    def test_a_constant_condition_needs_only_its_branch(self):
        graph = """(float[1, n] x) => (y) {
            count = Size(x)
            single = Equal(count, one)
            y = If(single) <then_branch = t () => (a) { a = local.Unknown(x) },
                            else_branch = e () => (b) { b = Concat<axis = 0>(x, x) }> }"""
        x = self.floats(1, 3)
        assert_agree(run(parse(graph, one=1), {"x": x}), {"y": np.concatenate([x, x])}, 0)
        with self.assertRaisesRegex(Refused, "If 'y': within it, local.Unknown 'a'"):
            run(parse(graph, one=1), {"x": x[:, :1]})

    def test_a_computed_condition_selects(self):
        model = parse("""(float[1, 3] x) => (float[1, 3] y) {
            sum = ReduceSum<keepdims = 0>(x)
            zero = Constant<value_float = 0.0>()
            positive = Greater(sum, zero)
            y = If(positive) <then_branch = t () => (float[1, 3] a) { a = Sqrt(x) },
                              else_branch = e () => (float[1, 3] b) { b = Neg(x) }> }""")
        for sign in (1, -1):
            self.agrees(model, x=np.float32([[1, 2, 3]]) * sign)

    def test_a_computed_condition_says_why_it_cannot_select(self):
        for branch, reason in [
            ("Det(x)", "Det 'a': the operator"),
            ("Neg(x)", r"one branch gives float32\[2, 2\]"),
        ]:
            model = parse(f"""(float[2, 2] x) => (y) {{
                sum = ReduceSum<keepdims = 0>(x)
                set = Cast<to = 9>(sum)
                y = If(set) <then_branch = t () => (a) {{ a = {branch} }},
                             else_branch = e () => (b) {{ b = Neg(sum) }}> }}""")
            with self.assertRaisesRegex(Refused, f"If 'y': .*{reason}.*the data in 'x'"):
                run(model, {"x": self.floats(2, 2)})

    def test_sizes_may_be_computed_in_float64(self):
        graph = """(float[7] x) => (y) {
            sizes = Shape(x) real = Cast<to = 11>(sizes) more = Add(real, tiny) square = Pow(more, two)
            root = Sqrt(square) part = Div(root, real) whole = Ceil(part) times = Cast<to = 7>(whole)
            y = Tile(x, times) }"""
        x = self.floats(7)
        # A float32 would lose the tiny part, and give one copy.
        assert_agree(run(parse(graph, tiny=1e-12, two=2.0), {"x": x}), {"y": np.tile(x, 2)}, 0)

    def test_a_resize_takes_the_nearest_entry_at_any_scale(self):
        targets = [
            np.float32([scale]) for scale in (0.1, 0.2, 0.3, 1 / 3, 0.7, 0.9, 1.02, 1.1, 1.2, 4 / 3, 1.7, 2.2)
        ]
        targets += [np.int64([size]) for size in (2, 6, 7, 14, 25, 52)]
        weights = {f"t{i}": target for i, target in enumerate(targets)}
        places = ("asymmetric", "half_pixel", "pytorch_half_pixel", "align_corners", "tf_half_pixel_for_nn")
        rules = ("floor", "ceil", "round_prefer_floor", "round_prefer_ceil")
        for place, rule, length in itertools.product(places, rules, (20, 49)):
            resize = f'Resize<coordinate_transformation_mode = "{place}", nearest_mode = "{rule}">'
            nodes = " ".join(
                f"y{name} = {resize}(x, , {', ' * (target.dtype == np.int64)}{name})"
                for name, target in weights.items()
            )
            outputs = ", ".join(f"y{name}" for name in weights)
            with self.subTest(place=place, rule=rule, length=length):
                model = parse(f"(int32[{length}] x) => ({outputs}) {{ {nodes} }}", **weights)
                self.agrees(model, x=np.arange(length, dtype=np.int32))

    def test_a_loop_is_unrolled_until_its_condition_fails(self):
        graph = """(float[2, 3] x) => (last, all) {
            last, all = Loop(many, yes, x) <body = b (int64 i, bool c, float[2, 3] v) =>
                    (bool more, float[2, 3] next, float[2, 3] kept) {
                more = Less(i, limit) next = Add(v, x) kept = Identity(v) }> }"""
        self.agrees(parse(graph, many=2**62, yes=True, limit=3), x=self.floats(2, 3))
        with self.assertRaisesRegex(Refused, "Loop 'last': it is too long to unroll"):
            run(parse(graph, many=2**62, yes=True, limit=2**62), {"x": self.floats(2, 3)})

    def test_sequences(self):
        graph = """(float[5, 3] x) => (y, z, n) {
            parts = SplitToSequence(x, two)
            z = SequenceAt(parts, last)
            fewer = SequenceErase(parts, zero)
            more = SequenceInsert(fewer, x, last)
            n = SequenceLength(more)
            y = ConcatFromSequence<axis = 0>(more) }"""
        self.agrees(parse(graph, zero=0, two=2, last=-1), x=self.floats(5, 3))

    def test_functions_nest_and_pass_attributes(self):
        header = '<domain: "local", opset_import: ["": 17, "local": 1]>'
        functions = f"""
            {header} Leak <slope: float = 0.25> (a) => (b) {{
                t = Neg(a) b = LeakyRelu<alpha: float = @slope>(t) }}
            {header} Twice <first> (a, top) => (b, t) {{
                t = local.Leak<slope: float = @first>(a) u = local.Leak(t) b = Clip(u, , top) }}"""
        graph = """(float[4, 3] x) => (y, t) {
            a, t = local.Twice<first = 0.5>(x, top) y = local.Leak<slope = 3.0>(a) }"""
        x = self.floats(4, 3)

        def leak(a, slope):
            return np.maximum(-a, 0) + np.minimum(-a, 0) * np.float32(slope)

        expected = {"y": leak(np.minimum(leak(leak(x, 0.5), 0.25), 0.125), 3), "t": leak(x, 0.5)}
        assert_agree(run(parse(graph, 17, functions, top=np.float32(0.125)), {"x": x}), expected, 0)

    def test_overloads_are_told_apart(self):
        header = '<domain: "local", opset_import: ["": 17], overload: "{}">'
        functions = "".join(header.format(o) + f"F (a) => (b) {{ b = {o}(a) }}" for o in ("Neg", "Abs"))
        model = parse("(float[5] x) => (y, z) { y = local.F:Neg(x) z = local.F:Abs(x) }", 17, functions)
        x = self.floats(5)
        assert_agree(run(model, {"x": x}), {"y": -x, "z": abs(x)}, 0)

    def test_forms_of_old_opsets(self):
        for opset, node in [
            (7, 'Upsample<scales = [1.0, 1.0, 2.0, 1.5], mode = "linear">(x)'),
            (9, "Upsample(x, up)"),
            (10, "Resize(x, down)"),
            (10, 'Resize<mode = "linear">(x, down)'),
            (11, 'Resize<coordinate_transformation_mode = "tf_half_pixel_for_nn">(x, none, up)'),
            (7, "Pad<pads = [0, 0, 1, -1, 0, 1, 2, 0], value = 1.5>(x)"),
            (7, "Slice<starts = [1, -3], ends = [9, -1], axes = [1, 3]>(x)"),
            (7, "Clip<min = -0.5>(x)"),
            (7, "Softmax(x)"),
            (11, "Hardmax<axis = 2>(x)"),
            (11, "Unsqueeze<axes = [-1, 0]>(x)"),
            (11, "Squeeze(x)"),
            (7, "ReduceSum<axes = [1, 3], keepdims = 0>(x)"),
            (7, "Dropout<ratio = 0.3>(x)"),
            (7, "BatchNormalization<spatial = 0>(x, s, s, s, s)"),
            (18, "GroupNormalization<num_groups = 2>(x, g, g)"),
            (17, "com.microsoft.Gelu(x)"),
            (17, "com.microsoft.BiasGelu(x, b)"),
            (17, "com.microsoft.FastGelu(x, b)"),
            (17, "com.microsoft.QuickGelu(x)"),
        ]:
            scales = {
                "up": np.float32([1, 1, 2, 2.5]),
                "down": np.float32([1, 1, 0.6, 0.7]),
                "none": np.float32([]),
            }
            weights = {"s": abs(self.floats(4, 5, 10)), "g": self.floats(2), "b": self.floats(10)}
            with self.subTest(node):
                model = parse(f"(float[1, 4, 5, 10] x) => (y) {{ y = {node} }}", opset, **scales, **weights)
                self.agrees(model, x=self.floats(1, 4, 5, 10))

    def test_recurrent_layers_in_both_directions_with_ragged_lengths(self):
        for operator, gates, attributes, more in [
            ("RNN", 1, ', activations = ["Relu", "Tanh"], clip = 1.5', ""),
            ("GRU", 3, "", ""),
            ("GRU", 3, ", linear_before_reset = 1", ""),
            ("LSTM", 4, ", clip = 1.5", ", h0, p"),
            ("LSTM", 4, ", input_forget = 1", ""),
        ]:
            results = "y, h, c" if operator == "LSTM" else "y, h"
            graph = f"""(float[4, 3, 2] x, int32[3] lengths) => ({results}) {{ {results} =
                {operator}<hidden_size = 5, direction = "bidirectional"{attributes}>
                (x, w, r, b, lengths, h0{more}) }}"""
            shapes = {"w": (5 * gates, 2), "r": (5 * gates, 5), "b": (10 * gates,), "h0": (3, 5), "p": (15,)}
            with self.subTest(operator + attributes):
                model = parse(graph, **{name: self.floats(2, *shape) for name, shape in shapes.items()})
                self.agrees(model, x=self.floats(4, 3, 2), lengths=np.int32([4, 1, 3]))
