import os
import unittest
from pathlib import Path

import numpy as np
from harness import ISA, needs_edge
from programs import BOTTLENECKS, FAULT, HEAD, WAVEFRONT, ProfileTest, layered, needs_tiny


@needs_tiny
class CausesTest(ProfileTest):
    def assert_adds_up(self, report, page):
        """What the observer counted equals the chip's own counters."""
        for part in [report, *report["layers"]]:
            self.assertEqual(sum(part["causes"].values()), part["cycles"])
        total = page["total"]
        self.assertEqual(total["units"], [list(unit.values()) for unit in report["units"].values()])
        self.assertEqual((total["read"], total["written"]), (report["bytes_read"], report["bytes_written"]))
        causes = report["causes"]
        self.assertEqual(causes["useful"] + causes["padding"], report["units"]["matrix"]["busy"])

    def test_the_known_bottleneck_leads(self):
        for cause, words, macs, code in BOTTLENECKS:
            with self.subTest(words):
                source = self.write("p.s", f"{HEAD}.program macs={macs}\n{code}\nhalt\n")
                report, page = self.profile("run", source)
                self.assert_adds_up(report, page)
                self.assertGreater(report["causes"][cause], report["cycles"] / 2, report["causes"])
                self.assertEqual(report["causes"]["useful"], macs // 16)
                self.assertIn(words, page["layers"][0]["sentence"])

    def test_layers_add_up_in_any_conditions(self):
        source = self.write("p.s", layered(range(30)))
        for options in [(), ("--memory", "ideal"), ("--stress", 3)]:
            with self.subTest(options):
                report, page = self.profile("run", source, *options)
                self.assert_adds_up(report, page)
                by_cycles = sorted(range(30), key=lambda i: -report["layers"][i]["cycles"])
                self.assertEqual(page["costliest"], by_cycles[:3])

    def test_samples_add_up_and_the_first_is_shown_over_time(self):
        report, page = self.profile(*self.product(samples=5))
        self.assert_adds_up(report, page)
        self.assertRegex(" ".join(page["notes"]), "marks no layers.*Padding is not measured")
        first, _ = self.profile(*self.product(samples=5), "--limit", 1)
        self.assertEqual(page["overTime"]["cycles"], first["cycles"])

    def test_a_ragged_product_has_its_own_work_as_useful(self):
        a, b = self.save("a.npy", self.integers((64, 9))), self.save("b.npy", self.integers((9, 7)))
        report, page = self.profile("matmul", a, b, "--chip", "tiny")
        self.assert_adds_up(report, page)
        self.assertEqual(report["causes"]["useful"], 64 * 9 * 7 // 16)
        self.assertGreater(report["causes"]["padding"], 0)

    @needs_edge
    @unittest.skipUnless("VTPU_TEST_DATA" in os.environ, "VTPU_TEST_DATA is not set")
    def test_overlapping_layers_keep_all_their_work(self):
        for network in ["anomaly", "kws"]:
            folder = Path(os.environ["VTPU_TEST_DATA"], "mlperf-tiny", network)
            report, page = self.profile(
                "run", folder / "model.tflite", "-i", folder / "inputs.npy", "--limit", 2
            )
            self.assert_adds_up(report, page)
            self.assertAlmostEqual(page["total"]["macs"], report["macs"], delta=1)

    def test_occupancy_and_row_hits_of_a_copy(self):
        code = (
            "load memory=M buffer=A bytes=4096 signals=store\nstore waits=load buffer=A memory=M bytes=4096"
        )
        _, page = self.profile("run", self.write("p.s", f"{HEAD}{code}\nhalt\n"))
        held = [part["buffer"] for part in page["overTime"]["bins"]]
        self.assertEqual((held[0], max(held), held[-1]), (0, 4096, 0))
        total = page["total"]
        self.assertAlmostEqual(total["requests"], (total["read"] + total["written"]) / 64, delta=1)
        self.assertTrue(0.8 * total["requests"] < total["rowHits"] < total["requests"], total)

    def test_the_bottom_cells_give_the_product_on_a_diagonal(self):
        _, page = self.profile("run", WAVEFRONT, "--output", "c.npy")
        sums = {step["cycle"]: [int(cell[3]) for cell in step["cells"][12:]] for step in page["steps"]}
        first = min(cycle for cycle, row in sums.items() if row[0] != 0)
        product = [[sums[first + row + column][column] for column in range(4)] for row in range(4)]
        self.assertEqual(product, self.load("c.npy").tolist())

    def test_a_cell_adds_its_product_to_the_sum_above(self):
        _, page = self.profile("run", WAVEFRONT)
        steps = np.array([step["cells"] for step in page["steps"]], int).reshape(-1, 4, 4, 4)
        inputs, weights, _, sums = np.moveaxis(steps, -1, 0)
        self.assertIn(40, inputs)
        np.testing.assert_array_equal(sums[1:, 1:], sums[:-1, :-1] + (inputs * weights)[:-1, 1:])

    def test_only_a_page_measures_causes(self):
        self.vtpu("run", WAVEFRONT, "--report", "report.json")
        self.assertIsNone(self.report()["causes"])

    def test_a_fault_leaves_the_page_but_no_json(self):
        self.vtpu("run", self.write("p.s", FAULT), "--report", "page.html", "--report", "r.json", status=3)
        self.assertIn("A fault", self.page_data()["notes"][0])
        self.assertEqual(set(self.files()), {"p.s", "page.html"})

    def test_refusals(self):
        # A simulation of this would end with status 3.
        source = self.write("p.s", FAULT)
        for option, name in [("--report", "out.HTML"), ("--timeline", "out.json")]:
            self.fails(f"{option}.* --backend isa", "run", source, option, name, *ISA)
            self.fails(f"cannot write missing/{name}", "run", source, option, f"missing/{name}")
        self.fails("written twice", "run", source, "--report", "a.json", "--timeline", "a.json")

    def test_a_full_disk(self):
        for option, name in [("--report", "full.html"), ("--timeline", "full.json")]:
            (self.folder / name).symlink_to("/dev/full")
            result = self.vtpu("run", WAVEFRONT, option, name, status=2)
            self.assertEqual(result.stderr, f"vtpu: cannot write {name}: No space left on device\n")
