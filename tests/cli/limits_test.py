"""Each limit of docs/limits.md, with so little memory and processor time that only a quick refusal passes."""

import os
import resource
import struct
import subprocess
import zlib

import flatbuffers
import numpy as np
import onnx
import onnx.parser
from ai_edge_litert import schema_py_generated as tflite
from harness import ISA, VTPU, CommandTest

MEBIBYTE = 2**20


def onnx_model(graph, functions="", **weights):
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": 17, "local": 1]> g {graph} {functions}'
    )
    model.graph.initializer.extend(onnx.numpy_helper.from_array(np.asarray(w), n) for n, w in weights.items())
    return model


def table(kind, **fields):
    made = kind()
    vars(made).update(fields)
    return made


def shared(entry):
    """Every use of it leads to the same bytes of the file."""
    pack, offsets = entry.Pack, []
    entry.Pack = lambda builder: offsets[0] if offsets else offsets.append(pack(builder)) or offsets[0]
    return entry


def tflite_model(tensors, operators, code="NEG", buffers=()):
    """The first tensor is the input, and the last the output."""
    number = getattr(tflite.BuiltinOperator, code)
    graph = table(
        tflite.SubGraphT, tensors=tensors, operators=operators, inputs=[0], outputs=[len(tensors) - 1]
    )
    codes = [table(tflite.OperatorCodeT, builtinCode=number)]
    model = table(
        tflite.ModelT, version=3, subgraphs=[graph], operatorCodes=codes, buffers=[tflite.BufferT(), *buffers]
    )
    builder = flatbuffers.Builder(0)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def tensor(shape, **fields):
    return table(tflite.TensorT, shape=shape, **fields)


def operator(inputs, output):
    return table(tflite.OperatorT, inputs=inputs, outputs=[output])


class LimitsTest(CommandTest):
    def limited(self, *arguments, mebibytes=512):
        def limit():
            # AddressSanitizer reserves terabytes of addresses, and is slow.
            if "VTPU_SANITIZED" not in os.environ:
                resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MEBIBYTE,) * 2)
                resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

        return subprocess.run(
            [VTPU, *arguments], cwd=self.folder, capture_output=True, text=True, preexec_fn=limit
        )

    def refuses(self, message, *arguments, **how):
        result = self.limited(*arguments, **how)
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertRegex(result.stderr, message)
        self.assertLess(len(result.stderr), 2000)

    def refuses_onnx(self, message, model, **how):
        self.refuses(message, "info", self.write("m.onnx", model.SerializeToString()), **how)

    def refuses_tflite(self, message, *parts, **more):
        self.refuses(message, "info", self.write("m.tflite", tflite_model(*parts, **more)))

    def sparse(self, name, size):
        with (self.folder / name).open("wb") as file:
            file.truncate(size)
        return name

    def test_files(self):
        for name in ("m.onnx", "m.tflite", "m.vtpu", "m.s"):
            self.refuses(
                f"{name}: it is larger than the limit of 8 GiB", "info", self.sparse(name, 2**33 + 1)
            )
        self.refuses("the limit of 8 GiB", *self.copier("int8", [1]), "--input", self.sparse("x.npy", 2**40))

    def test_pictures(self):
        def chunk(kind, body):
            return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

        header = chunk(b"IHDR", struct.pack(">IIBBBBB", 12_000, 12_000, 8, 0, 0, 0, 0))
        self.write(
            "x.png", b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"")) + chunk(b"IEND", b"")
        )
        command = self.copier("uint8", [1, 8, 8, 3])
        self.refuses("12000 x 12000, and the limit is 134217728 pixels", *command, "--input", "x.png")

    def test_axes(self):
        message = "has 33 axes, and the limit is 32"
        self.refuses(
            message, *self.copier("int8", [1]), "--input", self.save("x.npy", np.ones((1,) * 33, np.int8))
        )
        self.refuses(f"copier.s:1: input 'x' {message}", *self.copier("int8", [1] * 33))
        self.refuses_tflite(message, [tensor([1] * 33), tensor([])], [operator([0], 1)])
        self.refuses_onnx(message, onnx_model(f"(float{[1] * 33} x) => (y) {{ y = Neg(x) }}"))
        for name in ("Reshape", "Expand"):
            graph = f"(float[1] x) => (y) {{ y = {name}(x, s) }}"
            self.refuses_onnx(message, onnx_model(graph, s=[1] * 33))
            self.refuses_onnx("100000 axes, and the limit is 32", onnx_model(graph, s=[1] * 100_000))

    def test_the_most_axes_run(self):
        x = self.random.integers(-9, 9, (2, 1, 1, 1) * 8, np.int32)
        model = onnx_model(
            f"(int32{list(x.shape)} x) => (y) {{ t = Transpose(x) y = Tile(t, r) }}", r=[1] * 31 + [2]
        )
        self.write("m.onnx", model.SerializeToString())
        result = self.limited("run", "m.onnx", *ISA, "--input", self.save("x.npy", x), "--output", "y.npy")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assert_holds("y.npy", np.concatenate([x.T, x.T], axis=-1))

    def test_sizes_of_tensors(self):
        elements, size = "and the limit is 2147483647 elements", "and the limit is 4294967295 bytes"
        self.refuses_tflite(elements, [tensor([2**16, 2**15]), tensor([])], [operator([0], 1)])
        self.refuses_onnx(size, onnx_model(f"(float[{2**30}] x) => (y) {{ y = Neg(x) }}"))
        self.refuses_onnx(elements, onnx_model(f"(float[0, {2**40}] x) => (y) {{ y = Neg(x) }}"))
        graph = "(float[1] x) => (y) { e = Expand(x, s) y = ReduceSum(e) }"
        self.refuses_onnx(f"Expand 'e': .*{elements}", onnx_model(graph, s=[2**20, 2**20]))
        self.write("m.onnx", onnx_model("(float[n] x) => (y) { y = Neg(x) }").SerializeToString())
        self.refuses(size, "info", "m.onnx", "--shape", str(2**30))

    def test_an_array_whose_header_promises_too_much(self):
        with (self.folder / "x.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(
                file, {"descr": "<f4", "fortran_order": True, "shape": (2**40,)}
            )
        self.refuses("is truncated", *self.copier("int8", [1]), "--input", "x.npy")

    def test_operators(self):
        model = onnx_model("(float[1] x) => (y) { y = Neg(x) }")
        model.graph.node.extend([model.graph.node[0]] * 100_000)
        self.refuses_onnx("past the limit of 100000 operators", model)
        operators = [shared(operator([0], 1))] * 100_001
        self.refuses_tflite("100001 operators, and the limit is 100000", [tensor([1])] * 2, operators)

    def test_functions_that_multiply(self):
        def model(innermost):
            header = '<domain: "local", opset_import: ["": 17, "local": 1]>'
            functions = f"{header} F0 (a) => (b) {{ {innermost} }}"
            for level in range(1, 10):
                calls = " ".join(f"t{i} = local.F{level - 1}(a)" for i in range(9))
                functions += f"{header} F{level} (a) => (b) {{ {calls} b = Neg(t8) }}"
            return onnx_model("(float[1] x) => (y) { y = local.F9(x) }", functions)

        self.refuses_onnx("limit of 100000 operators", model("c = Neg(a) d = Neg(c) b = Neg(d)"))
        self.refuses_onnx(
            r"functions inlined, .* limit of \d+ bytes", model(f"b = Constant<value_ints = {[1] * 10_000}>()")
        )

    def test_parts_of_a_flatbuffer_that_stand_in_many_places(self):
        message = r"uses the same parts of its file so often that it is past the limit of \d+ bytes"
        data = shared(table(tflite.BufferT, data=np.zeros(100_000, np.uint8)))
        self.refuses_tflite(message, [tensor([1])] * 2, [operator([0], 1)], buffers=[data] * 20_000)
        named = [tensor([1], name="x" * 100_000), tensor([])]
        self.refuses_tflite(message, named, [operator([0] * 20_000, 1)], code="ADD_N")

    def test_weights_that_share_a_buffer_take_its_room_once(self):
        data = table(tflite.BufferT, data=np.zeros(4 * MEBIBYTE, np.uint8))
        tensors = [tensor([1]), *(tensor([MEBIBYTE], buffer=1) for _ in range(1100)), tensor([])]
        joining = operator(list(range(1101)), 1101)
        self.refuses_tflite(
            "the limit is 4294967295 bytes", tensors, [joining], code="CONCATENATION", buffers=[data]
        )

    def test_external_data(self):
        model = onnx_model("(int8[1] x) => (y) { y = Max(x, w0, w1, w2, w3, w4, w5, w6, w7, w8) }")
        for i in range(9):
            weight = model.graph.initializer.add(name=f"w{i}", dims=[2**30], data_type=onnx.TensorProto.INT8)
            weight.data_location = onnx.TensorProto.EXTERNAL
            weight.external_data.add(key="location", value=self.sparse("weights", 2**30))
        self.refuses_onnx("9663676416 bytes of external data, and the limit is 8 GiB", model)

    def test_constants_that_the_host_computes(self):
        graph = "(float[1] x) => (y) { c = ConstantOfShape(s) e = %s r = ReduceMax(e) y = Add(x, r) }"
        self.refuses_onnx(
            r"a constant of float32\[30000, 30000\] is computed .* limit",
            onnx_model(graph % "Neg(c)", s=[30_000] * 2),
        )
        self.refuses_onnx(r"past the limit of \d+ steps", onnx_model(graph % "MatMul(c, c)", s=[4000] * 2))
        # A padding of a few bytes asks for gigabytes of weights.
        buffers = [table(tflite.BufferT, data=np.int32(v).view(np.uint8)) for v in ([0], [0, 10**9])]
        tensors = [tensor([1]), tensor([1], buffer=1), tensor([1, 2], buffer=2, type=tflite.TensorType.INT32)]
        file = tflite.ModelT.InitFromPackedBuf(
            tflite_model(
                [*tensors, tensor([]), tensor([])], [operator([1, 2], 3), operator([0, 3], 4)], "PAD", buffers
            )
        )
        file.operatorCodes.append(table(tflite.OperatorCodeT, builtinCode=tflite.BuiltinOperator.MUL))
        file.subgraphs[0].operators[1].opcodeIndex = 1
        builder = flatbuffers.Builder(0)
        builder.Finish(file.Pack(builder), b"TFL3")
        self.refuses(
            r"a constant of float32\[1000000001\] .* limit", "info", self.write("m.tflite", builder.Output())
        )

    def test_multiply_accumulates(self):
        products = " ".join(f"t{i + 1} = MatMul(t{i}, t0)" for i in range(65))
        model = onnx_model(f"(float[16384, 16384] t0) => (t65) {{ {products} }}")
        self.refuses_onnx("past the limit of 281474976710656 multiply-accumulates", model)

    def test_loops_and_sequences(self):
        counting = """(float[1] x) => (y) { y = Loop(, yes, one) <body = b (i, c, v) => (more, next) {
            next = Add(v, one) more = Greater(next, one) }> }"""
        self.refuses_onnx("has not ended after 10000 trips", onnx_model(counting, yes=True, one=1))
        splitting = "(float[1000000] x) => (y) { s = SplitToSequence(x) y = SequenceLength(s) }"
        self.refuses_onnx("1000000 tensors, and the limit is 10000", onnx_model(splitting))

    def test_a_loop_neither_repeats_work_nor_gets_steps_for_each_trip(self):
        graph = """(float x) => (y) { c = ConstantOfShape(s) e = MatMul(c, c) r = ReduceMax<keepdims = 0>(e)
            t = Loop(n, yes, z) <body = b (i, k, v) => (more, w) { %s w = Add(v, q) more = Equal(w, w) }>
            y = Add(x, t) }"""
        weights = {"s": [300, 300], "n": 9999, "yes": True, "z": np.float32(0)}
        self.write("m.onnx", onnx_model(graph % "q = Neg(r)", **weights).SerializeToString())
        self.assertEqual(self.limited("info", "m.onnx").returncode, 0)
        anew = onnx_model(graph % "p = Add(e, v) q = ReduceMax<keepdims = 0>(p)", **weights)
        self.refuses_onnx(r"past the limit of \d+ steps", anew)

    def test_resizes(self):
        graph = '(float[%d] x) => (y) { y = Resize<mode = "linear", antialias = 1>(x, , , s) }'
        for length, size, message in [
            (2, 2**20 + 1, "only to at most 1048576"),
            (5001, 1, "has 10002 taps, and the limits are 10000 for one"),
            (2**24, 2**20, "has 32 taps, .* 16777216 for all"),
        ]:
            model = onnx_model(graph % length, s=[size])
            model.opset_import[0].version = 18
            self.refuses_onnx(message, model)

    def test_primitives(self):
        nested = """(float x) => (y) { y = Loop(n, , x) <body = b (i, c, v) => (c, w) {
            w = Loop(n, , v) <body = inner (j, d, u) => (d, next) { next = Neg(u) }> }> }"""
        self.refuses_onnx("past the limit of 2000000 primitive", onnx_model(nested, n=9999), mebibytes=1536)
