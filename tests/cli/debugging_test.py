"""--compare and --dump as commands. tests/compare checks what they find, and the dumped values."""

import os
import re
import resource
import signal
import subprocess
import unittest
from pathlib import Path

import numpy as np
from harness import EXAMPLES, ISA, RTL_CHIPS, VTPU, CommandTest, needs_edge

MODEL = EXAMPLES / "fashion" / "model.tflite"

RACY = """
.layer "copy" words=9
.data x int8=[1, 2, 3, 4]
.output y int8[4]
load memory=x buffer=0 bytes=4
store buffer=0 memory=y bytes=4
halt
"""


@unittest.skipUnless(RTL_CHIPS, "no RTL is built")
class CompareTest(CommandTest):
    def agrees(self, *arguments):
        for chip in RTL_CHIPS:
            for stress in ((), ("--stress", 5)):
                with self.subTest(arguments, chip=chip, stress=stress):
                    text = self.vtpu(*arguments, "--chip", chip, *stress, "--compare").stdout
                    self.assertRegex(text, r"The RTL and the ISA model agree: [1-9]")

    def test_the_examples_agree(self):
        successors = np.arange(1, 17, dtype=np.int32)
        successors[5] = -1
        for name, inputs in {
            "product.s": [self.integers((20, 21)), self.integers((42, 19))],
            "transpose.s": [self.integers((12, 20), np.int16)],
            "gather.s": [self.integers((16, 6)), successors],
            "exp.s": [np.linspace(-87, 88, 500, dtype=np.float32)],
        }.items():
            files = [self.save(f"{i}.npy", values) for i, values in enumerate(inputs)]
            self.agrees("run", EXAMPLES / "assembly" / name, "--input", *files)

    def test_a_product_agrees(self):
        a, b = (self.random.standard_normal(shape, np.float32) for shape in ((19, 45), (45, 21)))
        self.agrees("matmul", self.save("a.npy", a), self.save("b.npy", b))

    def test_copying_undefined_bytes_is_no_difference(self):
        self.agrees("run", self.write("p.s", ".output y int8[999]\nstore memory=y bytes=999\nhalt"))

    @needs_edge
    @unittest.skipUnless("VTPU_TEST_DATA" in os.environ, "VTPU_TEST_DATA is not set")
    def test_mlperf_tiny_agrees(self):
        for name in ("resnet8", "vww", "kws", "anomaly"):
            folder = Path(os.environ["VTPU_TEST_DATA"]) / "mlperf-tiny" / name
            self.vtpu("run", folder / "model.tflite", "-i", folder / "inputs.npy", "--limit", 2, "--compare")

    @needs_edge
    def test_it_changes_no_count(self):
        run = ("run", MODEL, "--input", self.save("x.npy", self.integers((2, 28, 28, 1))), "--stress", 1)
        self.vtpu(*run, "--report", "plain.json")
        self.vtpu(*run, "--report", "report.json", "--compare", "--dump", "d")
        for key in ("cycles", "layers", "units"):
            self.assertEqual(self.report()[key], self.report("plain.json")[key])

    def test_a_difference_has_status_1_and_its_wave_options_work(self):
        run = ("run", self.write("p.s", RACY), "--chip", RTL_CHIPS[0], "--compare", "-o", "y.npy")
        text = self.vtpu(*run, status=1).stdout
        self.assertRegex(text, r"Layer +copy\n")
        self.assertRegex(text, r"buffer byte 0 is .* by (load|store)")
        self.assertIn("y.npy", self.files())
        self.vtpu(*run, *re.search(r"add: (.*)", text)[1].split(), status=1)
        self.assertIn("difference.fst", self.files())

    def test_a_fault_on_both_has_status_3_and_the_models_reason(self):
        source = self.write("p.s", '.layer "late" words=2\n.scratch S 4\nwrite -8, r0\nhalt')
        result = self.vtpu("run", source, "--chip", RTL_CHIPS[0], "--compare", status=3)
        self.assertIn("at word 0, in the layer 'late'", result.stderr)
        self.assertRegex(result.stdout, "stops too: buffer_range .* not all within the buffer")

    def test_it_needs_the_rtl(self):
        self.fails("--compare looks inside the RTL", "run", self.write("p.s", RACY), "--compare", *ISA)


class DumpTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.run_model = ("run", MODEL, *ISA, "--input", self.save("x.npy", self.integers((3, 28, 28, 1))))

    def files(self):
        paths = self.folder.rglob("*")
        return {str(path.relative_to(self.folder)): path.is_file() and path.read_bytes() for path in paths}

    def dump(self, *options):
        self.vtpu(*self.run_model, "--dump", "d", *options)
        return ["d/" + tensor["file"] for tensor in self.report("d/index.json")["tensors"]]

    def test_numpy_reads_the_tensors(self):
        files = self.dump("--limit", 2, "--output", "d/y.npy")
        self.assert_holds(files[0], self.load("x.npy")[:2])
        self.assert_holds(files[-1], self.load("d/y.npy"))
        for file, tensor in zip(files, self.report("d/index.json")["tensors"], strict=True):
            self.assertEqual(list(self.load(file).shape), tensor["shape"])

    def test_it_replaces_an_earlier_dump_and_nothing_else(self):
        files = self.dump()
        (self.folder / files[1]).rename(self.folder / "d/001_old.npy")
        index = (self.folder / "d/index.json").read_text()
        self.write("d/index.json", index.replace(files[1][2:], "001_old.npy"))
        self.write("d/999_mine.npy", "mine")
        self.dump("--limit", 1)
        self.assertEqual(set(self.files()), {"x.npy", "d", "d/index.json", "d/999_mine.npy", *files})
        self.assertEqual(len(self.load(files[0])), 1)

    def test_an_index_cannot_claim_files_elsewhere(self):
        self.dump()
        self.write("kept.npy", "mine")
        index = (self.folder / "d/index.json").read_text()
        self.write("d/index.json", index.replace('"tensors": [', '"tensors": [{"file": "../kept.npy"},'))
        self.dump()
        self.assertIn("kept.npy", self.files())

    def test_other_files_are_not_overwritten(self):
        files = self.dump()
        run = (*self.run_model, "--dump", "d")
        self.fails("would be written twice", *run, "--output", files[1])
        self.fails("is read, and would be overwritten", *run, "--expect", files[-1])
        (self.folder / files[1]).unlink()
        (self.folder / files[1]).symlink_to("../x.npy")
        self.fails(f"{files[1]} is not from an earlier --dump", *run)
        for index in ('{"format": "mine", "tensors": []}', "[1]", "text"):
            self.write("d/index.json", index)
            self.fails("index.json is not from an earlier --dump", *run)

    def test_a_bad_folder_fails_before_the_run(self):
        for folder in ("x.npy", "x.npy/d", "new/" + "n" * 300, ""):
            self.fails("cannot make (the|a) folder", *self.run_model, "--max-cycles", 1, "--dump", folder)

    def test_a_failed_run_leaves_nothing(self):
        self.fails("did not finish", *self.run_model, "--dump", "new/d", "--max-cycles", 9, status=3)

    def test_a_failed_write_leaves_the_earlier_dump(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

        self.dump("--limit", 1)
        before = self.files()
        for folder in ("d", "new"):
            command = [VTPU, *map(str, self.run_model), "--dump", folder]
            result = subprocess.run(command, cwd=self.folder, capture_output=True, preexec_fn=limit_files)
            self.assertEqual((result.returncode, self.files()), (2, before))
            self.assertIn(b"cannot write", result.stderr)

    def test_programs_and_products_are_refused(self):
        self.vtpu("compile", MODEL, "-o", "m.vtpu")
        self.fails("needs the model itself", "run", "m.vtpu", *ISA, "-i", "x.npy", "--dump", "d")
        self.fails("needs the model itself", "run", self.write("p.s", RACY), *ISA, "--dump", "d")
        a = self.save("a.npy", self.integers((2, 2)))
        self.fails("a product has no tensors", "matmul", a, a, *ISA, "--dump", "d")
