"""Programs for the tiny chip whose bottleneck is known, and what the profile's tests share."""

import json
import re
import unittest

from harness import EXAMPLES, RTL_CHIPS, CommandTest

needs_tiny = unittest.skipUnless("tiny" in RTL_CHIPS, "the tiny RTL is not built")

WAVEFRONT = EXAMPLES / "assembly" / "wavefront.s"
HEAD = ".chip tiny\n.scratch M 8192\n.buffer A 8192\n.buffer B 4096\n"

ROW = "element=int8 lanes=4"
TILE = f"weights counts=[4] source=B[4] {ROW}"
ROWS = f"matrix counts=[1000] source=A[4] {ROW}"
VECTOR = "vector counts=[8, steps, 100] lanes=4 stream0=A format0={element=int8}"
STEP = "step max d=v0 a=in b=0 load=0"

# For each cause: the multiply-accumulates, and code in which that cause takes most cycles.
BOTTLENECKS = [
    ("useful", "size of the MXU", 16000, f"{TILE}\n{ROWS}"),
    ("padding", "only 4 of the MXU's 16 cells", 4000, f"{TILE}\n{ROWS.replace('lanes=4', 'lanes=1')}"),
    (
        "weights",
        "Memory limits it: it waits for weights",
        64,
        f"load memory=M buffer=A bytes=8192 signals=weights\n{TILE} waits=load\nmatrix counts=[4] {ROW}",
    ),
    (
        "weights",
        "Too few rows share each weight tile",
        4800,
        f"weights counts=[4, 300] source=B[4] {ROW}\nmatrix counts=[1, 300] source=A {ROW}",
    ),
    (
        "inputs",
        "waits for inputs",
        64,
        f"load memory=M buffer=A bytes=8192 signals=matrix\n{TILE}\nmatrix waits=load counts=[4] {ROW}",
    ),
    ("vector", "vector unit", 16, f"{VECTOR} signals=matrix\n{STEP}\n{TILE}\nmatrix waits=vector {ROW}"),
    (
        "transpose",
        "transposer",
        0,
        "transpose counts=[200] source=A target=B rows=4 columns=4 element=int8 "
        "source_pitch=4 target_pitch=4",
    ),
    (
        "activate",
        "activation stage",
        16,
        f"activate counts=[1000] target=A[4] {ROW} signals=matrix\n{TILE}\nmatrix waits=activate {ROW}",
    ),
    ("outputs", "stored", 0, "store buffer=A memory=M bytes=8192"),
    (
        "pipeline",
        "Short runs of rows",
        640,
        f"{TILE}\nmatrix {ROW} signals=sequencer\nsync sequencer waits=matrix\n" * 40,
    ),
    ("sequencer", "sequencer", 0, "move r2, 300\nagain:\nsub r2, r2, 1\nbne r2, r0, again"),
]


def layered(names):
    """A layer for each name, as assembly spells it. They take turns at three units."""
    text = HEAD
    for i, name in enumerate(names):
        size = 20 + i * 37 % 101
        unit, macs, code = [
            ("matrix", size * (4 + i % 13), f"{TILE}\nmatrix counts=[{size}] source=A[4] {ROW} CONTROL"),
            ("load", 0, f"load memory=M buffer=A bytes={8 * size} CONTROL"),
            ("vector", 0, f"{VECTOR.replace('100', str(size // 8))} CONTROL\n{STEP}"),
        ][i % 3]
        text += f'.layer "{name}" op="{unit.upper()}" macs={macs} marked_by={unit}\n'
        text += code.replace("CONTROL", "mark signals=sequencer") + f"\nsync sequencer waits={unit}\n"
    return text + "halt\n"


# As assembly spells them, and as they should be shown.
ODD_NAMES = {
    "<script>document.title = 1</script>": "<script>document.title = 1</script>",
    "</script><img src=x>": "</script><img src=x>",
    r"a\"b\\": 'a"b\\',
    r"\xff\x01 é": "\ufffd\x01 é",
    "<!--<script>": "<!--<script>",
    "@DATA@ {} &amp;": "@DATA@ {} &amp;",
}

FAULT = (
    f"{HEAD}{TILE}\n{ROWS}\nload memory=M buffer=A bytes=800\nload memory=M + 8000 buffer=A bytes=800\nhalt\n"
)


class ProfileTest(CommandTest):
    def profile(self, *arguments):
        """Returns the JSON report, and the data of the page."""
        self.vtpu(*arguments, "--report", "report.json", "--report", "page.html")
        return self.report(), self.page_data()

    def page_data(self):
        page = (self.folder / "page.html").read_text()
        return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])

    def product(self, samples):
        """The arguments that run an example on that many samples."""
        a = self.save("a.npy", self.integers((samples * 10, 21)))
        b = self.save("b.npy", self.integers((samples * 21, 19)))
        return "run", EXAMPLES / "assembly" / "product.s", "--chip", "tiny", "--input", a, b
