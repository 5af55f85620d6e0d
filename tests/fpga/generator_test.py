"""Tests what fpga/generate makes of a board.toml."""

import re
import shutil
import tempfile
import unittest
from fractions import Fraction
from pathlib import Path

from fpga.generate import boards, inputs

BOARDS = Path(__file__).parents[2] / "fpga/boards"


class GeneratorTest(unittest.TestCase):
    def load(self, board="ulx3s", folder=None, encode=str.encode, **changes):
        """Loads a board in which each given key has a new line, or none."""
        text = (BOARDS / board / "board.toml").read_text(encoding="utf-8")
        for key, value in changes.items():
            line = "" if value is None else f"{key} = {value}"
            text, count = re.subn(rf"(?m)^{key} = .*", line, text)
            text = text if count else f"{line}\n{text}"
        path = Path(tempfile.mkdtemp()) / (folder or board) / "board.toml"
        self.addCleanup(shutil.rmtree, path.parents[1])
        path.parent.mkdir()
        path.write_bytes(encode(text))
        return boards.load(path)

    def test_ecp5_dividers_give_the_clock_and_the_phase_within_the_limits(self):
        for mhz in ("27.5", "50", "55", "60", "62.5", "65", "70", "75", "80", "100"):
            for phase in (0, 90, 180, 315):
                pll = self.load(clock_mhz=mhz, sdram_phase_degrees=phase, baud=9600).pll
                reference = Fraction(25, pll["PllInputDivider"])
                vco = reference * pll["PllMultiplier"]
                self.assertTrue(reference >= 10 and 400 <= vco <= 800, mhz)
                self.assertEqual(vco / pll["PllOutputDivider"], Fraction(mhz))
                self.assertEqual(45 * pll["PllDelayEighths"], phase * pll["PllOutputDivider"])

    def test_gowin_dividers_give_the_clock_within_the_limits(self):
        for mhz in ("27", "30", "40.5", "48", "54", "81"):
            pll = self.load("tangnano20k", clock_mhz=mhz).pll
            reference = Fraction(27, pll["PllInputDivider"])
            self.assertEqual(reference * pll["PllMultiplier"], Fraction(mhz))
            self.assertTrue(reference >= 3 and 500 <= Fraction(mhz) * pll["PllVcoDivider"] <= 1250, mhz)

    def test_every_port_of_every_top_has_its_pins(self):
        for folder in BOARDS.iterdir():
            top = (folder / "top.sv").read_text(encoding="utf-8")
            ports = re.findall(r"(?m)^  (?:input|output|inout) +\w+ +(?:\[(\d+):0\] +)?(\w+)", top)
            bits = [
                f"{name}[{i}]" if high else name for high, name in ports for i in range(int(high or 0) + 1)
            ]
            self.assertCountEqual([pin.bit for pin in boards.load(folder / "board.toml").pins], bits)

    def test_pins_go_lowest_bit_first_and_settings_replace_the_default(self):
        text = "\n".join(inputs.constraints(self.load(sdram_bank_o='"p19, n20 IO_TYPE=LVTTL33"')))
        self.assertIn(
            'COMP "sdram_bank_o[1]" SITE "N20";\nIOBUF PORT "sdram_bank_o[1]" IO_TYPE=LVTTL33;', text
        )

    def test_a_new_sdram_needs_only_its_figures(self):
        figures = ", ".join(f"{key} = {'true' if key == 'byte_masks' else 9}" for key in boards.SDRAM_KEYS)
        self.assertIn(
            "'{byte_masks: 1, row_bits: 9,", "".join(inputs.package(self.load(sdram=f"{{{figures}}}")))
        )

    def test_a_file_from_windows_gives_the_same_board(self):
        def windows(text):
            return text.replace("\n", "\r\n").encode("utf-8-sig")

        self.assertEqual(self.load("tangnano20k", encode=windows), self.load("tangnano20k"))

    def test_mistakes_are_named(self):
        cases = {
            "cannot make 51 MHz; the nearest are": {"clock_mhz": 51},
            "cannot lock": {"oscillator_mhz": 1},
            "from 1 to 100": {"clock_mhz": 125},
            "clock_mhz must be a whole number or a decimal": {"clock_mhz": '"50"'},
            "a ninth of the clock": {"baud": 12_000_000},
            "baud must be one of 9600": {"baud": 4_000_000},
            "seed must be from 0": {"seed": -1},
            "missing key 'part'": {"part": None},
            "unknown key 'clock'": {"clock": 50},
            "family must be ecp5 or gowin": {"family": '"ice40"'},
            "not an ECP5's part number": {"part": '"85F"'},
            "sdram must be Ulx3sSdram, ": {"sdram": '"other"'},
            "missing key 'sdram.rp_ns'": {"sdram": "{row_bits = 13}"},
            "pin G2 is given to oscillator_i and uart_tx_o": {"uart_tx_o": '"G2"'},
            "uart_tx_o = 'DRIVE = 4', but": {"uart_tx_o": '"DRIVE = 4"'},
            "must be in quotes": {"uart_tx_o": 4},
            "line": {"baud": ""},
            "the folder's name": {"folder": "My Board"},
            "must be 180": {"board": "tangnano20k", "sdram_phase_degrees": 90},
        }
        for message, changes in cases.items():
            with self.subTest(message), self.assertRaisesRegex(boards.BoardError, f"board.toml: .*{message}"):
                self.load(**changes)
