"""Says what the tests met, from the files that tb_coverage.sv left in a folder. Fails if it is too little."""

import re
import subprocess
import sys
from pathlib import Path

from sw.isa.generate import definition

LEAST_LINES = 0.95

# What only some units can be doing. Every unit has the other activities.
UNITS_WITH = {
    "setup": {"load", "store", "weights", "matrix", "activate", "vector", "transpose", "send", "receive"},
    "fifo": {"sequencer", "weights", "matrix"},
    "memory": {"sequencer", "load", "store"},
    "link": {"send", "receive"},
}


def line_counts(folder: Path, copy: Path) -> dict[tuple[Path, int], int]:
    """Sums over all chips and instances. A line with several branches has the count of its rarest."""
    files = [path.name for path in folder.glob("*.dat")]
    subprocess.run(["verilator_coverage", "--write-info", "lines.info", *files], cwd=folder, check=True)
    counts = {}
    for record in (folder / "lines.info").read_text().split("SF:")[1:]:
        source = Path(record.partition("\n")[0])
        if source.is_relative_to(copy):
            for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.MULTILINE):
                counts["rtl" / source.relative_to(copy), int(line)] = int(count)
    return counts


def report_lines(folder: Path, copy: Path) -> bool:
    counts = line_counts(folder, copy)
    missed = [place for place, count in counts.items() if count == 0]
    for source, line in missed:
        text = source.read_text().splitlines()[line - 1].strip()
        print(f"Missed: {source}:{line}: {text}")
    share = 1 - len(missed) / len(counts)
    print(f"Lines: {len(counts) - len(missed)} of {len(counts)}, {share:.1%}")
    return share >= LEAST_LINES


def possible_events() -> dict[str, dict[str, str]]:
    """For each heading, the names of its events by their lines in events.txt."""
    enums = definition.load().enums

    def events(enum: str) -> dict[str, str]:
        return {f"{enum} {number}": name for number, name in enumerate(enums[enum].values)}

    def without(unwanted: str, enum: str) -> dict[str, str]:
        return {line: name for line, name in events(enum).items() if name != unwanted}

    return {
        "Opcodes": without("illegal", "opcode"),
        "Units' instructions": without("sequencer", "unit"),
        "Vector operations": events("vector_op"),
        "Faults": without("none", "fault"),
        "Units' activities and stalls": {
            f"{unit_line} {activity_line}": f"{unit} {activity}"
            for unit_line, unit in events("unit").items()
            for activity_line, activity in events("activity").items()
            if unit in UNITS_WITH.get(activity, {unit})
        },
    }


def report_events(folder: Path) -> bool:
    met = set((folder / "events.txt").read_text().splitlines())
    complete = True
    for heading, events in possible_events().items():
        missed = [name for line, name in events.items() if line not in met]
        print(f"{heading}: {len(events) - len(missed)} of {len(events)}", *missed, sep="; missed ")
        complete &= not missed
    return complete


if __name__ == "__main__":
    counts_folder, copy_of_rtl = (Path(name).resolve() for name in sys.argv[1:])
    sys.exit(not all([report_lines(counts_folder, copy_of_rtl), report_events(counts_folder)]))
