"""Presets as people save them, and presets that cannot be built."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from sw.isa.generate import definition, presets

PROJECT = Path(__file__).parents[2]
EDGE = PROJECT / "rtl/presets/edge.toml"
TEXT = EDGE.read_text(encoding="utf-8")
ISA = definition.load()


class PresetsTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" Jürgen's chips")))

    def load(self, contents):
        (self.folder / "edge.toml").write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return presets.load(self.folder / "edge.toml", ISA)

    def refusal(self, contents):
        with self.assertRaises(presets.PresetError) as caught:
            self.load(contents)
        return str(caught.exception)

    def test_the_ways_to_save_a_file_give_the_same_chip(self):
        for name, text in {
            "Windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
            "blank lines": "\n" + TEXT.replace("\n", "\n \n"),
            "no last line end": TEXT.rstrip(),
            "spaces": TEXT.replace("\n", " \t\n  ").replace(" = ", "="),
            "accents": "# Größe\n" + TEXT,
            "groups of digits": TEXT.replace("4096", "4_096"),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.load(text), presets.load(EDGE, ISA))

    def test_other_ways_are_refused_with_their_line(self):
        self.assertIn("edge.toml:1: this is not UTF-8", self.refusal(TEXT.encode("utf-16")))
        self.assertIn("edge.toml:2: this is not UTF-8", self.refusal(b"\n# Gr\xf6\xdfe\n" + TEXT.encode()))
        for line, message in {
            "Array = 16": ":1: unknown key 'Array'; is it 'array'",
            'array = "16"': ":1: array must be a whole number",
            "array = 16.0": ":1: array must be a whole number",
            "array: 16": "Expected '=' .*line 1",
            "[chip]": ":1: unknown key 'chip'",
        }.items():
            self.assertRegex(self.refusal(f"{line}\n" + re.sub("(?m)^array .*", "", TEXT)), message)

    def test_an_impossible_chip_is_refused_with_the_rule_and_the_line(self):
        for key, value, rule in [
            ("array", 1, "at least 2"),
            ("row_bytes", 48, "a power of two"),
            ("row_bytes", 16, "at least 2 x array = 32"),
            ("buffer_bytes", 250_000, "a multiple of buffer_banks x row_bytes = 512"),
            ("accumulator_rows", 2**30, "at most 2^26 / (4 x array)"),
            ("weight_tiles", 2**30, "at most 2^26 / array^2"),
            ("rescalers", 17, "at most array = 16"),
            ("table_lanes", 32, "at most vector_lanes = 16"),
            ("memory_ports", 3, "at most 2"),
            ("dma_bytes", 32, "at least 4 x memory_ports x port_bytes = 64"),
            ("dma_bytes", 2**30, "at most 2^20"),
            ("queue_words", 2**30, "at most 65536"),
            ("position_bits", 33, "at most 32"),
            ("link_flits", 512, "at most 256"),
        ]:
            text = f"# A chip.\r\n{key} = {value}\r\n" + re.sub(f"(?m)^{key} .*", "", TEXT)
            self.assertIn(f"edge.toml:2: {key} = {value}, but it must be {rule}", self.refusal(text))

    def test_a_name_that_no_target_can_have_is_refused(self):
        (self.folder / "CMakeLists.txt").write_bytes((PROJECT / "CMakeLists.txt").read_bytes())
        (self.folder / "rtl/presets").mkdir(parents=True)
        (self.folder / "rtl/presets/edge copy.toml").write_text(TEXT)
        run = subprocess.run(["cmake", "-B", "build"], cwd=self.folder, capture_output=True, text=True)
        self.assertIn("rtl/presets/edge copy.toml: a preset's name may have only", run.stderr)
