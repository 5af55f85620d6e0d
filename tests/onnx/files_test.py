"""ONNX files as they are saved: external data, the ways to store a tensor, damage, and refusals."""

import subprocess

import numpy as np
import onnx
from harness import ISA, VTPU, CommandTest
from runs import Refused, assert_agree, parse, reference, run

WEIGHTS = np.arange(6, dtype=np.float32).reshape(2, 3)


def adder():
    return parse("(float[2, 3] x) => (float[2, 3] y) { s = Add(x, v) y = Mul(s, w) }", v=WEIGHTS, w=-WEIGHTS)


class ExternalDataTest(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "home").mkdir()
        self.path = self.folder / "home" / "model.onnx"
        onnx.save(adder(), self.path, save_as_external_data=True, location="weights.bin", size_threshold=0)
        self.command = ("run", self.path, *ISA, "--input", self.save("x.npy", WEIGHTS), "--output", "y.npy")

    def describe(self, **entries):
        model = onnx.load(self.path, load_external_data=False)
        for entry in model.graph.initializer[1].external_data:
            entry.value = str(entries.get(entry.key, entry.value))
        self.path.write_bytes(model.SerializeToString())

    def refuses(self, message):
        self.assertRegex(
            self.vtpu(*self.command, status=2).stderr, rf"\Avtpu: .*model.onnx: .*{message}.*\n\Z"
        )

    def test_is_found_beside_the_model(self):
        self.vtpu(*self.command)
        self.assert_holds("y.npy", -2 * WEIGHTS * WEIGHTS)

    def test_is_found_in_a_cache_of_links(self):
        (self.folder / "blobs").mkdir()
        for number, link in enumerate((self.path, self.path.with_name("weights.bin"))):
            link.symlink_to(link.rename(self.folder / "blobs" / str(number)))
        self.vtpu(*self.command)
        self.assert_holds("y.npy", -2 * WEIGHTS * WEIGHTS)

    def test_is_never_overwritten(self):
        data = self.path.with_name("weights.bin")
        before = data.read_bytes()
        for command in (self.command[:-2], ("compile", self.path), ("disasm", self.path)):
            self.assertIn("would be overwritten", self.vtpu(*command, "--output", data, status=2).stderr)
        self.assertEqual(data.read_bytes(), before)

    def test_may_not_leave_the_folder(self):
        outside = self.folder / "outside.bin"
        outside.write_bytes((self.folder / "home" / "weights.bin").read_bytes())
        (self.folder / "home" / "link.bin").symlink_to(outside)
        (self.folder / "home" / "up").symlink_to(self.folder)
        (self.folder / "home" / "down").symlink_to(self.folder / "home2", target_is_directory=True)
        (self.folder / "home2").mkdir()
        (self.folder / "home2" / "beside.bin").write_bytes(outside.read_bytes())
        for location in (
            "../outside.bin",
            "../gone.bin",
            "../home2/beside.bin",
            outside,
            "link.bin",
            "up/outside.bin",
            "down/../outside.bin",
        ):
            self.describe(location=location)
            self.refuses("tensor 'w' .* is outside the model's folder")
        self.describe(location="link.bin\0/../weights.bin")
        self.refuses("holds a NUL byte")

    def test_is_never_overwritten_even_if_it_is_not_read(self):
        model = onnx.load(self.path, load_external_data=False)
        unread = model.graph.initializer.add(name="unread", data_type=onnx.TensorProto.FLOAT8E5M2, dims=[1])
        unread.data_location = onnx.TensorProto.EXTERNAL
        unread.external_data.add(key="location", value="other.bin")
        self.path.write_bytes(model.SerializeToString())
        (self.folder / "alias").symlink_to(self.folder / self.write("home/other.bin", "8"))
        for name in ("home/other.bin", "alias"):
            self.assertIn("would be overwritten", self.vtpu(*self.command[:-1], name, status=2).stderr)

    def test_faults_are_named(self):
        for entries, message in [
            ({"offset": 25}, "'weights.bin', which is too short"),
            ({"offset": 2**63 - 1}, "is too short"),
            ({"offset": -1}, "'-1' as the offset"),
            ({"offset": 24, "length": 20}, "takes 24 bytes, but has 20"),
            ({"length": 24, "location": "gone.bin"}, "'gone.bin', which cannot be read: No such file"),
            ({"location": "."}, "cannot be read"),
        ]:
            self.describe(**entries)
            self.refuses(message)


class StorageTest(CommandTest):
    def test_weights_in_lists_equal_those_in_raw_bytes(self):
        for name in (
            "int8",
            "uint8",
            "int16",
            "uint16",
            "int32",
            "uint32",
            "int64",
            "uint64",
            "float16",
            "bool",
        ):
            values = np.array([0, 1, -1, 100]).astype(name)
            element = onnx.helper.np_dtype_to_tensor_dtype(values.dtype)
            model = parse(f"({name}[1] x) => (y) {{ y = Concat<axis = 0>(x, w) }}")
            model.graph.initializer.append(onnx.helper.make_tensor("w", element, [4], values))
            self.assertFalse(model.graph.initializer[0].HasField("raw_data"))
            assert_agree(run(model, {"x": values[:1]}), {"y": np.concatenate([values[:1], values])}, 0)

    def test_four_bit_weights_are_unpacked(self):
        model = parse(
            "(float[5] x) => (y) { w = DequantizeLinear(q, s) y = Add(x, w) }", 21, s=np.float32(0.5)
        )
        model.graph.initializer.append(
            onnx.helper.make_tensor("q", onnx.TensorProto.INT4, [5], [-8, -1, 0, 7, 3])
        )
        assert_agree(
            run(model, {"x": np.zeros(5, np.float32)}), {"y": np.float32([-4, -0.5, 0, 3.5, 1.5])}, 0
        )

    def test_weights_among_the_inputs_and_nodes_out_of_order(self):
        model = adder()
        expected = reference(model, {"x": WEIGHTS})
        model.graph.input.append(onnx.helper.make_tensor_value_info("w", onnx.TensorProto.FLOAT, [2, 3]))
        model.graph.node.reverse()
        assert_agree(run(model, {"x": WEIGHTS}), expected, 0)


class DamageTest(CommandTest):
    def info_fails(self, message, contents):
        self.fails(f"model.onnx: .*{message}", "info", self.write("model.onnx", contents))

    def test_other_files(self):
        self.info_fails("not an ONNX model", b"")
        self.info_fails("not an ONNX model", "version https://git-lfs.github.com/spec/v1\n")
        self.info_fails("not an ONNX model", onnx.numpy_helper.from_array(WEIGHTS).SerializeToString())

    def test_a_file_cut_short_anywhere(self):
        model = adder()
        del model.opset_import[1:]
        whole = model.SerializeToString()
        for length in range(len(whole)):
            self.info_fails("(not an ONNX model|cut short)", whole[:length])

    def test_a_changed_byte_never_crashes(self):
        graph = """(float[1, 2, 5, 5] x) => (y) {
            c = Conv<pads = [1, 1, 1, 1], strides = [2, 1], group = 2>(x, w)
            p = MaxPool<kernel_shape = [2, 2]>(c)
            r = Reshape(p, shape)
            t = Transpose<perm = [1, 0]>(r)
            y = Softmax<axis = 0>(t) }"""
        whole = parse(graph, w=np.ones((2, 1, 1, 1), np.float32), shape=[2, -1]).SerializeToString()
        for position in range(len(whole)):
            damaged = bytearray(whole)
            damaged[position] ^= 1 << self.random.integers(8)
            command = [VTPU, "info", self.folder / self.write("model.onnx", bytes(damaged))]
            result = subprocess.run(command, capture_output=True, timeout=60)
            self.assertIn(result.returncode, (0, 2), f"byte {position}: {result.stderr}")

    def test_graphs_that_contradict_themselves(self):
        short = adder()
        short.graph.initializer[0].dims[0] = 3
        self.info_fails(
            r"'v' is float32\[3, 3\], which takes 36 bytes, but has 24", short.SerializeToString()
        )
        loop = '<domain: "local", opset_import: ["local": 1]> F (a) => (b) { b = local.F(a) }'
        for graph, message in [
            ("{ a = Relu(y) y = Relu(a) }", "form a cycle"),
            ("{ y = Relu(x) y = Abs(x) }", "'y' is computed twice"),
            ("{ z = Relu(x) }", "has no tensor 'y'"),
            ("{ y = local.F(x) } " + loop, "local.F calls itself"),
        ]:
            self.info_fails(message, parse(f"(float[2] x) => (y) {graph}").SerializeToString())


class RefusalTest(CommandTest):
    def refusal(self, model):
        with self.assertRaises(Refused) as caught:
            run(model, {"x": np.ones((1, 1, 4), np.float32)})
        return str(caught.exception)

    def test_nothing_in_a_node_is_ignored(self):
        for node, opset, reason in [
            ("y = Relu<leak = 0.1>(x)", 17, "attribute 'leak' is not supported"),
            ("y = Relu(x, x)", 17, "input 1 is not supported"),
            ("y, z = Relu(x)", 17, "output 1 is not supported"),
            ("y = Add(x)", 17, "input 1 is missing"),
            ("y = Add(x, z)", 17, "nothing defines tensor 'z'"),
            ("y = Concat(x, x)", 17, "attribute 'axis' is missing"),
            ("y = Softmax<axis = 1.0>(x)", 17, "attribute 'axis' has the wrong type"),
            ('y = Gelu<approximate = "sigmoid">(x)', 20, "approximate 'sigmoid' is not supported"),
            ("y = MaxPool<kernel_shape = [2], strides = [0]>(x)", 17, "strides cannot be 0"),
            ("y = Cast<to = 8>(x)", 17, "the result is string, which is not supported"),
            ("y = Cast<to = 11>(x)", 17, "the result is float64, which is not supported"),
            ("y = Add(x, x)", 6, "opset 6 of it is not supported, only 7 to"),
            ("y = Add(x, x)", 1000, "opset 1000 of it is not supported"),
            ("y = NonZero(x)", 17, "the size of its result depends on the data"),
            ("y = local.Relu(x)", 17, "the operator is not supported"),
        ]:
            with self.subTest(node):
                message = self.refusal(parse(f"(float[1, 1, 4] x) => (y) {{ {node} }}", opset))
                self.assertIn(f"{node.split('= ')[1].split('(')[0].split('<')[0]} 'y': {reason}", message)

    def test_an_output_of_another_type_than_declared(self):
        message = self.refusal(parse("(float[1, 1, 4] x) => (int32[1, 1, 4] y) { y = Relu(x) }"))
        self.assertIn("it gives float32, but the model declares 'y' as int32", message)

    def test_the_list_is_whole_and_its_cut_runs(self):
        model = parse("""(float[1, 1, 4] x) => (y) <float[1, 1, 4] b> {
            a = Neg(x) b = local.Decode(a) c = Elu<beta = 1.0>(b) y = Det(c) }""")
        message = self.refusal(model)
        self.assertRegex(message, r"(?s)3 of .*local.Decode 'b'.*Elu 'c'.*Det 'y'.*--output a=")
        x = np.ones((1, 1, 4), np.float32)
        assert_agree(run(model, {"x": x}, outputs=["a"]), {"a": -x}, 0)
