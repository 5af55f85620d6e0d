"""A model's names can hold any bytes, and none of them reaches the terminal raw."""

import re

import numpy as np
from harness import DEVICES, ISA, CommandTest

# A line break, an escape sequence, its 8-bit form and a byte that is no UTF-8, and then a proper letter.
NAME = r"a\x0a\x1b[2J\xc2\x9b\xff" + "\u00e9"

PROGRAM = f"""
.input "{NAME}i" int32[1]
.output "{NAME}o" int32[1]
.layer "{NAME}" op="{NAME}" words=13
load memory=0 buffer=0 bytes=4 signals=sequencer
sync sequencer waits=load
read r2, 0
read r2, r2
halt
"""


class NamesTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.run_with = "run", self.write("p.s", PROGRAM), "--input"
        self.zero = self.save("zero.npy", np.int32([0]))

    def test_tables_and_results(self):
        for count, command in (
            (4, ("info", "p.s")),
            (3, (*self.run_with, self.zero, *ISA)),
            (3, (*self.run_with, self.zero, *ISA, "--expect", self.zero, "--atol", 1e10)),
            (5, ("disasm", "p.s")),
        ):
            with self.subTest(command):
                printed = self.vtpu(*command).stdout
                self.assertEqual(printed.count(NAME), count, printed)
                self.assertTrue(printed.replace("\n", "").isprintable(), printed)

    def test_messages(self):
        name = re.escape(NAME)
        self.fails(f"needs --input for '{name}i'", "run", "p.s")
        outside = self.save("outside.npy", np.int32([1 << 30]))
        for device in DEVICES:
            self.fails(name, *self.run_with, outside, *device, status=3)
