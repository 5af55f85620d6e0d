"""Assembly, memory files and labels as people save them, and the program files of each released version."""

import re
import shutil
from pathlib import Path

import numpy as np
from harness import DEVICES, EXAMPLES, ISA, CommandTest, needs_edge

MEMORY = EXAMPLES.parents[1] / "sim" / "hbm" / "hbm2.toml"
RELEASED = Path(__file__).with_name("released")
FOLDER = "Jürgen's größte Ordner (2)"


def variants(text):
    yield "\ufeff" + text.replace("\n", "\r\n")
    yield "\n" + text.replace("\n", " \t\n\n")
    yield text.rstrip()


class SavedFilesTest(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / FOLDER).mkdir()

    def refuses(self, message, *arguments):
        self.assertRegex(self.vtpu(*arguments, status=2).stderr, message)

    def test_assembly(self):
        source = EXAMPLES / "assembly" / "gather.s"
        listing = self.vtpu("disasm", source).stdout
        for text in variants("# Größe\n" + source.read_text()):
            self.assertEqual(self.vtpu("disasm", self.write(f"{FOLDER}/GATHER.S", text)).stdout, listing)
        for contents, message in [
            ("\r\n\r\nHALT\r\n", "a.s:3: there is no instruction 'HALT'; names are in lower case"),
            ("halt\n.Input x int8[1]\n", "a.s:2: there is no directive '.Input'; names are in lower case"),
            ("halt\nmove r1,\u00a01\n", "a.s:2: unexpected byte 0xc2"),
            ("halt\n".encode("utf-16"), "a.s:1: this is not UTF-8"),
        ]:
            self.refuses(re.escape(message), "disasm", self.write("a.s", contents))

    @needs_edge
    def test_memory_files(self):
        def cycles(text):
            memory = self.write(f"{FOLDER}/mémoire.toml", text)
            self.vtpu("matmul", matrix, matrix, "--memory", memory, "--report", "report.json")
            return self.report()["cycles"]

        matrix = self.save("a.npy", self.integers((20, 20)))
        slow = re.sub("(?m)^cl = .*", "cl = 99  # Größe", MEMORY.read_text())
        expected = cycles(slow)
        self.assertGreater(expected, cycles(MEMORY.read_text()))
        for text in variants(slow):
            self.assertEqual(cycles(text), expected)
        for contents, message in [
            ("\r\n[timing]\r\nCL = 14\r\n", "m.toml:3: unknown key 'CL'; expected one of burst, cl,"),
            ("[clock]\nchip_mhz = 1,5\n", "m.toml:2: "),
            ("[clock]\n".encode("utf-16"), "m.toml:1: .*(?i:utf-8)"),
        ]:
            self.refuses(message, "matmul", matrix, matrix, "--memory", self.write("m.toml", contents))

    def test_labels(self):
        command = (
            *self.copier("int8", [1, 3]),
            "--input",
            self.save("x.npy", np.int8([[1, 3, 2]])),
            "--labels",
        )
        for text in variants("café\nsea lion\nT-shirt/top\n"):
            printed = self.vtpu(*command, self.write(f"{FOLDER}/LABELS.TXT", text)).stdout
            self.assertIn("0: sea lion (3), T-shirt/top (2), café (1)\n", printed)
        self.refuses("l.txt: .*UTF-8", *command, self.write("l.txt", "a\nb\nc\n".encode("utf-16")))
        self.refuses("l.txt: line 3 is not UTF-8", *command, self.write("l.txt", b"a\r\nb\r\ncaf\xe9\r\n"))

    def test_a_program_of_format_1_still_runs(self):
        program = shutil.copy(RELEASED / "format-1.vtpu", self.folder / FOLDER)
        x = self.integers((3, 20))
        for device in [ISA, *(device for device in DEVICES if "tiny" in device)]:
            self.vtpu("run", program, *device, "--input", self.save("x.npy", x), "--output", "y.npy")
            self.assert_holds("y.npy", np.maximum(x, np.arange(-10, 10, dtype=np.int8)))
        self.refuses("tiny", "run", program, "--chip", "edge", "--input", "x.npy")
