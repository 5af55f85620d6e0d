"""Opens the report in headless Chromium, and reads what its scripts have drawn."""

import subprocess
from html.parser import HTMLParser

from programs import FAULT, ODD_NAMES, WAVEFRONT, ProfileTest, layered, needs_tiny

CHROMIUM = [
    "chromium",
    "--headless",
    "--no-sandbox",  # The sandbox does not start for root, as in a container.
    "--disable-gpu",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--enable-logging=stderr",
    "--dump-dom",
]


class Dom(HTMLParser):
    """Lists each element's tag and attributes, with the text that comes first in it."""

    def __init__(self, text):
        super().__init__()
        self.elements = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.elements.append({"tag": tag, **dict(attrs)})

    def handle_data(self, data):
        if self.elements:
            self.elements[-1].setdefault("text", data)

    def texts(self, key, value):
        return [element.get("text") for element in self.elements if element.get(key) == value]


@needs_tiny
class PageTest(ProfileTest):
    def open(self, *arguments, status=0, then=""):
        """`then` is a script that acts as the reader."""
        self.vtpu(*arguments, "--report", "page.html", status=status)
        page = self.folder / "page.html"
        page.write_text(page.read_text().replace("</body>", f"<script>{then}</script></body>"))
        command = [*CHROMIUM, f"--user-data-dir={self.folder / 'chromium'}", page.as_uri()]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
        self.assertEqual([line for line in result.stderr.splitlines() if "CONSOLE" in line], [])
        dom = Dom(result.stdout)
        drawn = [element for element in dom.elements if element["tag"] != "script"]
        self.assertNotRegex(str(drawn), "NaN|undefined|Infinity")
        return dom

    def test_names_stay_text(self):
        dom = self.open("run", self.write("<b>.s", layered(ODD_NAMES)))
        self.assertEqual(dom.texts("tag", "bdi")[3:], list(ODD_NAMES.values()))
        self.assertEqual(dom.texts("tag", "h1"), ["<b>.s on tiny"])
        self.assertEqual([len(dom.texts("tag", tag)) for tag in ["script", "img", "b"]], [3, 0, 0])

    def test_200_layers_and_the_filter(self):
        source = self.write("p.s", layered(f"layer {i}" for i in range(200)))
        then = 'byId("filter").value = "LAYER 19"; byId("filter").dispatchEvent(new Event("input"))'
        dom = self.open("run", source, then=then)
        self.assertEqual(len(dom.texts("tag", "circle")), 200)
        self.assertEqual(dom.texts("tag", "bdi")[3:], [f"layer {i}" for i in [19, *range(190, 200)]])

    def test_large_numbers_keep_their_digits(self):
        dom = self.open("run", WAVEFRONT, then="document.title = [14336, 30.44].map(brief).join(' ')")
        self.assertEqual(dom.texts("tag", "title")[0], "14,336 30.4")

    def test_the_stepper(self):
        then = 'for (let i = 0; i < 9; ++i) byId("step-on").click(); byId("step-back").click()'
        dom = self.open("run", WAVEFRONT, "--memory", "ideal", then=then)
        step = self.page_data()["steps"][8]
        self.assertEqual(dom.texts("id", "step-cycle"), [f"Cycle {step['cycle']}"])
        numbers = [e["text"] for e in dom.elements if e["tag"] == "span" and "number" in e.get("class", "")]
        self.assertEqual(numbers[:64], [value for cell in step["cells"] for value in cell])
        self.assertNotIn("HBM row hits ", dom.texts("tag", "h3"))

    def test_a_fault(self):
        dom = self.open("run", self.write("p.s", FAULT), status=3)
        self.assertIn("A fault", dom.texts("class", "note")[0])
