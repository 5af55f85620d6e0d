"""Writes the tests' random graphs, and a model of each operator that they lack, into a folder."""

import re
import sys
from pathlib import Path

import numpy as np
import onnx
from random_test import float_graph, integer_graph, quantized_graph
from runs import parse

INPUTS = {
    "x": "float[1, 2, 4, 4]", "m": "float[3, 4]", "t": "float[2, 3, 4]", "grid": "float[1, 3, 3, 2]",
    "u": "uint8[1, 2, 4, 4]", "b": "uint8[3, 4]", "n": "int32[3, 4]", "classes": "int64[3]",
    "places": "int64[1, 2, 4, 4]", "mask": "bool[4, 4]", "theta": "float[1, 2, 3]",
}  # fmt: skip
WEIGHTS = {
    "zero": np.int64(0), "one": np.int64(1), "three": np.int64(3), "yes": np.bool_(True),
    "first": np.int64([0]), "last": np.int64([-1]), "size": np.int64([3, 5]), "image": np.int64([1, 2, 8, 8]),
    "rows": np.int64([2, 0, 1]), "pairs": np.int64([[0, 1], [2, 3]]), "lengths": np.int32([2, 1, 2]),
    "picks": np.bool_([1, 0, 1]), "half": np.float32(0.5), "two": np.float32([1, 2]),
    "four": np.float32([1, 1, 2, 1.5]), "wide": np.float64(2), "square": np.ones((2, 2), np.float32),
    "turns": np.ones((1, 4, 2), np.float32), "z": np.uint8(3), "kernel": np.ones((2, 2, 3, 3), np.uint8),
    "matrix": np.ones((4, 2), np.uint8), "bias": np.int32([1, 2]), "taps": np.ones((3, 1, 2), np.float32),
    "h": np.ones((1, 3, 2), np.float32), "cache": np.ones((2, 5, 4), np.float32), "slots": np.int64([0, 1]),
    "w8": np.ones((1, 4, 8), np.int8), "r8": np.ones((1, 2, 8), np.int8), "s1": np.float32([0.5]),
    "z1": np.int8([0]), "blocks": np.ones((3, 2), np.float32),
}  # fmt: skip
for gates in (1, 3, 4):
    for name, shape in {"w": (2 * gates, 4), "r": (2 * gates, 2), "b": (4 * gates,)}.items():
        WEIGHTS[f"{name}{gates}"] = np.ones((1, *shape), np.float32)

UNARY = """Acos Acosh Asin Atanh Celu Cosh Dropout GlobalLpPool Hardmax Identity IsInf IsNaN LpNormalization
    MeanVarianceNormalization Mish ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd
    ReduceSum ReduceSumSquare Selu Shrink Sinh Size Squeeze Swish Tan ThresholdedRelu OptionalGetElement
    OptionalHasElement com.microsoft.QuickGelu"""
BYTES = "u, half, z"
BODIES = [
    *(f"y = {name}(x)" for name in UNARY.split()),
    *(f"y = {name}(n, n)" for name in ("BitwiseAnd", "BitwiseOr", "BitwiseXor", "GreaterOrEqual")),
    *(f"y = {name}(m, four)" for name in ("PRelu", "RMSNormalization<axis = -1>", "com.microsoft.FastGelu")),
    *(f"y = com.microsoft.{name}({BYTES}, half, z)" for name in (
        "QLinearSigmoid", "QLinearLeakyRelu<alpha = 0.1>", "QLinearSoftmax<axis = 1, opset = 13>",
        "QLinearGlobalAveragePool<channels_last = 0>",
        "QLinearAveragePool<kernel_shape = [2, 2], strides = [1, 2]>")),
    *(f"y = com.microsoft.{name}({BYTES}, {BYTES}, half, z)" for name in ("QLinearAdd", "QLinearMul")),
    f"y = com.microsoft.QLinearWhere(mask, {BYTES}, {BYTES}, half, z)",
    f"y = com.microsoft.QLinearConcat<axis = 1>(half, z, {BYTES}, {BYTES})",
    "y = com.microsoft.QGemm<transB = 0, alpha = 1.0>(b, half, z, matrix, half, z, bias, half, z)",
    "y = com.microsoft.DynamicQuantizeLSTM<hidden_size = 2>(t, w8, r8, b4, , , , , s1, z1, s1, z1)",
    f"y = QLinearConv<pads = [1, 1, 1, 1], group = 1>({BYTES}, kernel, half, z, half, z, bias)",
    "y = QLinearMatMul(b, half, z, matrix, half, z, half, z)",
    "y = ConvInteger<strides = [1, 1], dilations = [1, 1]>(u, kernel, z, z)",
    "q, s, o = DynamicQuantizeLinear(m) y = MatMulInteger(q, matrix, o, z)",
    "q = QuantizeLinear<axis = 1>(x, two) y = DequantizeLinear<axis = 1>(q, two)",
    "q = QuantizeLinear<axis = 1, block_size = 2>(m, blocks) y = Identity(q)",
    "s = Shape<start = 0>(x) g = AffineGrid<align_corners = 1>(theta, s) y = GridSample(x, g)",
    'y = GridSample<mode = "cubic", padding_mode = "reflection", align_corners = 0>(x, grid)',
    "y, k, v = Attention<is_causal = 1, softcap = 2.0, scale = 0.5>(x, x, x, , x, x)",
    "y = Attention(x, x, x, mask)",
    "y = Attention<q_num_heads = 2, kv_num_heads = 2>(t, t, t)",
    "y = RotaryEmbedding<interleaved = 1, rotary_embedding_dim = 4>(x, turns, turns)",
    "y = TensorScatter<axis = 1>(cache, t, slots)",
    "y, s = CausalConvWithState(t, taps)",
    "y = SwiGLU(m, m)",
    "y = GeGLU(m, m)",
    "y = BatchNormalization<epsilon = 0.1>(x, two, two, two, two)",
    "y = InstanceNormalization(x, two, two)",
    "y = GroupNormalization<num_groups = 2>(x, two, two)",
    "y = LRN<size = 3, beta = 0.5>(x)",
    "y = LpPool<kernel_shape = [2, 2], p = 3, pads = [0, 1, 0, 1], ceil_mode = 1>(x)",
    "y, i = MaxPool<kernel_shape = [2, 2], dilations = [1, 2], storage_order = 1>(x)",
    "y = MaxUnpool<kernel_shape = [2, 2], strides = [2, 2], pads = [0, 0, 0, 0]>(x, places, image)",
    'y = Resize<mode = "cubic", antialias = 1, exclude_outside = 1, axes = [2, 3]>(x, , , size)',
    """y = Resize<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize",
       axes = [2, 3]>(x, four, two)""",
    'a = BitShift<direction = "LEFT">(b, z) y = BitwiseNot(a)',
    "a = BitCast<to = 6>(m) y = CastLike(a, b)",
    "y = CenterCropPad<axes = [2, 3]>(x, size)",
    "y = Compress<axis = 0>(m, picks)",
    "y = CumProd<reverse = 1>(m, one)",
    'y = Einsum<equation = "...ij,kj->...ik">(t, m)',
    "e = EyeLike<k = 1>(m) y = Trilu<upper = 0>(e, one)",
    "y = GatherND<batch_dims = 0>(m, pairs)",
    'y = ScatterElements<axis = 1, reduction = "add">(m, pairs, square)',
    "y = OneHot<axis = 1>(classes, three, two)",
    "y = ReverseSequence<batch_axis = 0, time_axis = 1>(m, rows)",
    "y = NegativeLogLikelihoodLoss<ignore_index = 1>(m, classes, four)",
    'y, p = SoftmaxCrossEntropyLoss<reduction = "sum">(m, classes)',
    "c = ConstantOfShape(size) d = Exp(c) e = NonZero(d) y = Unsqueeze(e, first)",
    "c = ConstantOfShape(size) d = Transpose(c) y = MatMul(c, d)",
    "r = Range(zero, three, one) c = Constant<value_ints = [1, 2, 3]>() y = Add(r, c)",
    "a = Sqrt(wide) c = Pow(a, wide) d = Cast<to = 7>(c) y = Mul(classes, d)",
    'y, s = RNN<hidden_size = 2, activations = ["Relu"], clip = 2.0>(t, w1, r1, b1, lengths, h)',
    "y, s = GRU<hidden_size = 2, linear_before_reset = 1, layout = 0>(t, w3, r3, b3)",
    'y, s, c = LSTM<hidden_size = 2, direction = "reverse">(t, w4, r4, b4, lengths, h, h)',
    """a = SplitToSequence<axis = 1>(m, three) c = SequenceErase(a, zero) d = SequenceInsert(c, m, one)
       y = ConcatFromSequence<axis = 1, new_axis = 0>(d)""",
    "e = SequenceEmpty() l = SequenceLength(e) s = SequenceConstruct(m, m) y = SequenceAt(s, l)",
    "y = If(yes) <then_branch = p () => (a) { a = Neg(m) }, else_branch = q () => (c) { c = Abs(m) }>",
    """s = ReduceMax<keepdims = 0>(m) f = Less(s, half)
       y = If(f) <then_branch = p () => (a) { a = Neg(m) }, else_branch = q () => (c) { c = Abs(m) }>""",
    """l, y = Loop(three, yes, zero) <body = p (i, c, v) => (more, next, kept) {
       more = Less(v, three) next = Add(v, one) kept = Neg(m) }>""",
    """l, y = Scan<num_scan_inputs = 1, scan_input_axes = [0], scan_output_axes = [1],
       body = p (v, row) => (next, kept) { next = Add(v, row) kept = Neg(v) }>(four, m)""",
    "a = local.Leak<slope = 2.0>(m) y = local.Leak(a)",
]  # fmt: skip
FUNCTION = """<domain: "local", opset_import: ["": 17]> Leak <slope: float = 0.25> (a) => (b) {
    t = Neg(a) b = LeakyRelu<alpha: float = @slope>(t) }"""


def model_of(body):
    words = set(re.findall(r"\w+", body))
    inputs = ", ".join(f"{declared} {name}" for name, declared in INPUTS.items() if name in words)
    weights = {name: value for name, value in WEIGHTS.items() if name in words}
    return parse(f"({inputs}) => (y) {{ {body} }}", 29, FUNCTION if "local" in words else "", **weights)


folder = Path(sys.argv[1])
models = [model_of(body) for body in BODIES]
models += [float_graph(seed)[0] for seed in range(150)]
models += [integer_graph(seed)[0] for seed in range(40)]
models += [quantized_graph(seed, qdq)[0] for seed in range(25) for qdq in (False, True)]
for number, model in enumerate(models):
    # A changed operand is then not refused merely for the type that it leads to.
    for output in model.graph.output:
        output.ClearField("type")
    onnx.save(model, folder / f"{number}.onnx")
onnx.save_tensor(onnx.numpy_helper.from_array(WEIGHTS["square"]), folder / "tensor.pb")
