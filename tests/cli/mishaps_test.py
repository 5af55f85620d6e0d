"""Ctrl-C, `kill -9` and a full disk, which mishap.cc brings about at each step of writing each file."""

import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
import unittest

import numpy as np
from harness import EXAMPLES, ISA, RTL_CHIPS, VTPU, CommandTest

FULL_DISK = 0
OLD = b"what was there before"
PRODUCT = EXAMPLES / "assembly" / "wavefront.s"
MODEL = EXAMPLES / "fashion" / "model.tflite"
needs_tiny = unittest.skipUnless("tiny" in RTL_CHIPS, "the tiny RTL is not built")


def comparable(name, contents):
    """Without what tells the time."""
    if name.endswith(".fst"):  # Its header holds the date.
        return contents[:202] + contents[321:]
    if name.endswith(".vcd"):
        return contents[contents.find(b"$timescale") :]
    if name == "report.json":
        return json.loads(contents) | {"simulation_seconds": 0}
    return contents


class MishapsTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out"

    def attempt(self, command, old_files=(), **how):
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        for name in old_files:
            (self.out / name).write_bytes(OLD)
        run = subprocess.run(
            [VTPU, *command], cwd=self.out, capture_output=True, text=True, timeout=300, **how
        )
        return run, {path.name: path.read_bytes() for path in self.out.iterdir()}

    def with_mishap(self, command, old_files, mishap, step):
        return self.attempt(
            command,
            old_files,
            env=os.environ
            | {
                "LD_PRELOAD": os.environ["VTPU_MISHAP"],
                "MISHAP_FOLDER": str(self.out.resolve()),
                "MISHAP_SIGNAL": str(int(mishap)),
                "MISHAP_STEP": str(step),
            },
            # A shell has its background jobs ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def survives_all(self, *command, count, status=0, replaces=True):
        run, whole = self.attempt(command)
        self.assertEqual((run.returncode, len(whole)), (status, count), run.stderr)
        before = dict.fromkeys(whole if replaces else (), OLD)
        for mishap in (signal.SIGINT, signal.SIGKILL, FULL_DISK):
            for step in itertools.count(1):
                run, files = self.with_mishap(command, before, mishap, step)
                where = f"mishap {mishap} at step {step}: {run.stderr}"
                new = {name for name in whole if files.get(name) != before.get(name)}
                for name in new:
                    self.assertEqual(comparable(name, files[name]), comparable(name, whole[name]), where)
                if run.returncode == status and "No space left" not in run.stderr:
                    break
                self.assertEqual(run.returncode, -mishap or status or 2, where)
                if mishap != signal.SIGKILL:
                    self.assertLessEqual(files.keys(), whole.keys(), where)
                if mishap == signal.SIGINT:
                    self.assertIn(len(new), (0, count), where)
                if mishap == FULL_DISK:
                    self.assertRegex(run.stderr, "cannot write .*: No space left", where)
            self.assertEqual(len(new), count)
            self.assertGreater(step, 3 * count)

    def test_programs_and_listings(self):
        self.survives_all("asm", PRODUCT, "--output", "a.vtpu", "--chip", "tiny", count=1)
        self.survives_all("compile", MODEL, "--output", "a.vtpu", count=1, replaces=False)
        self.survives_all("disasm", PRODUCT, "--output", "a.s", "--chip", "tiny", count=1)

    @needs_tiny
    def test_arrays_reports_timelines_and_waveforms(self):
        files = ("--output", "y.npy", "--report", "report.json", "--report", "a.html", "--timeline", "t.json")
        self.survives_all("run", PRODUCT, "--chip", "tiny", *files, "--wave", "a.fst", count=6)

    @needs_tiny
    def test_what_is_written_after_a_fault(self):
        program = self.folder / self.write("fault.s", ".word 0\n")
        files = ("--report", "a.html", "--wave", "a.vcd")
        self.survives_all("run", program, "--chip", "tiny", *files, count=3, status=3)

    def test_a_dump(self):
        image = self.folder / self.save("x.npy", np.zeros((1, 28, 28, 1), np.int8))
        command = ("run", MODEL, *ISA, "--input", image, "--cut", self.first_result(), "--dump", ".")
        self.survives_all(*command, count=3, replaces=False)

    def first_result(self):
        self.vtpu("run", MODEL, *ISA, "--input", "x.npy", "--dump", "all")
        return self.report("all/index.json")["tensors"][1]["name"]

    @needs_tiny
    def test_a_limit_on_the_size_of_files(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        for option, name, message in [
            ("--output", "y.npy", "cannot write y.npy: File too large"),
            ("--wave", "a.fst", "no room for the waveform's working copy"),
        ]:
            run, files = self.attempt(
                ("run", PRODUCT, "--chip", "tiny", option, name), [name], preexec_fn=limit
            )
            self.assertEqual((run.returncode, files), (2, {name: OLD}), run.stderr)
            self.assertIn(message, run.stderr)

    def test_a_listing_that_does_not_fit_on_the_standard_output(self):
        for program in (PRODUCT, MODEL):
            with open("/dev/full", "wb") as full:  # noqa: PTH123
                run = subprocess.run(
                    [VTPU, "disasm", program, "--chip", "tiny"], stdout=full, stderr=subprocess.PIPE
                )
            self.assertEqual(run.returncode, 2)
            self.assertIn(b"cannot write", run.stderr)
