"""Loads a chip's preset, and refuses one that cannot be built."""

import difflib
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from .definition import Definition

Problem = tuple[str, str]  # A key, and what is wrong.


class PresetError(Exception):
    """A preset file that describes no possible chip."""


@dataclass(frozen=True)
class Preset:
    name: str
    values: dict[str, int]  # In the order of the definition's parameters. A switch is a bool.


def load(path: Path, isa: Definition) -> Preset:
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(text)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PresetError(f"{path}:{line}: this is not UTF-8 text; save it as that") from error
    except (OSError, ValueError) as error:
        raise PresetError(f"{path}: {error}") from error
    problems = _key_problems(table, isa) or _broken_rules(table)
    if problems:
        raise PresetError("\n".join(f"{path}{_line_of(key, text)}: {problem}" for key, problem in problems))
    name = path.parent.name if path.name == "preset.toml" else path.stem  # A board's is in its folder.
    return Preset(name, {key: table[key] for key in isa.parameters})


def is_switch(parameter: str) -> bool:
    return parameter in ("floating_point", "transposer", "activity_counters")


def _line_of(key: str, text: str) -> str:
    """As `:7`, or nothing for a key that is missing. tomllib keeps no positions."""
    for number, line in enumerate(text.split("\n"), start=1):
        if re.match(rf"""[\s\["']*{re.escape(key)}["']?\s*[=.\]]""", line):
            return f":{number}"
    return ""


def _key_problems(table: dict[str, object], isa: Definition) -> list[Problem]:
    problems = []
    missing = [key for key in isa.parameters if key not in table]
    for key in table:
        if key not in isa.parameters:
            meant = difflib.get_close_matches(key.lower(), missing, n=1)
            problems.append((key, f"unknown key '{key}'" + (f"; is it '{meant[0]}'?" if meant else "")))
    for key in isa.parameters:
        least = 0 if key.startswith("link_") else 1
        if key not in table:
            problems.append((key, f"missing key '{key}'"))
        elif is_switch(key) and type(table[key]) is not bool:
            problems.append((key, f"{key} must be true or false"))
        elif not is_switch(key) and (type(value := table[key]) is not int or not least <= value < 2**31):
            problems.append((key, f"{key} must be a whole number from {least} to 2^31 - 1"))
    return problems


def _broken_rules(chip: dict[str, int]) -> list[Problem]:
    broken = []

    def rule(key: str, holds: bool, text: str) -> None:
        if not holds:
            broken.append((key, f"{key} = {chip[key]}, but it must be {text}"))

    def at_least(key: str, bound: int, formula: str = "") -> None:
        rule(key, chip[key] >= bound, f"at least {formula} = {bound}" if formula else f"at least {bound}")

    def at_most(key: str, bound: int, formula: str = "") -> None:
        rule(key, chip[key] <= bound, f"at most {formula} = {bound}" if formula else f"at most {bound}")

    for key in (
        "row_bytes",
        "buffer_banks",
        "accumulator_rows",
        "vector_lanes",
        "port_bytes",
        "dma_bytes",
        "queue_words",
    ):
        rule(key, chip[key].bit_count() == 1, "a power of two")

    at_least("array", 2)
    at_most("array", 512)
    at_least("row_bytes", 8 if chip["transposer"] else 4)
    at_most("row_bytes", 1024)
    if chip["floating_point"]:
        at_least("row_bytes", 2 * chip["array"], "2 x array")
    else:
        at_least("row_bytes", chip["array"], "array")
    at_least("row_bytes", 4 * chip["rescalers"], "4 x rescalers")
    at_least("row_bytes", 4 * chip["vector_lanes"], "4 x vector_lanes")
    at_least("row_bytes", chip["port_bytes"], "port_bytes")
    at_least("buffer_banks", 2)
    line = chip["buffer_banks"] * chip["row_bytes"]
    rule("buffer_bytes", chip["buffer_bytes"] % line == 0, f"a multiple of buffer_banks x row_bytes = {line}")
    at_least("buffer_bytes", 2 * line, "2 x buffer_banks x row_bytes")
    at_most("buffer_bytes", 2**26, "2^26")
    at_least("accumulator_rows", 4)
    at_most("accumulator_rows", 2**26 // (4 * chip["array"]), "2^26 / (4 x array)")
    at_least("weight_tiles", 2)
    at_most("weight_tiles", 2**26 // chip["array"] ** 2, "2^26 / array^2")
    at_most("rescalers", chip["array"], "array")
    at_most("table_lanes", chip["vector_lanes"], "vector_lanes")
    at_most("memory_ports", 2)
    at_least("port_bytes", 4)
    at_most("port_bytes", 128)
    at_least("dma_bytes", 4 * chip["memory_ports"] * chip["port_bytes"], "4 x memory_ports x port_bytes")
    at_most("dma_bytes", 2**20, "2^20")
    at_least("queue_words", 16)
    at_most("queue_words", 65536)
    at_least("semaphore_limit", 2)
    at_most("semaphore_limit", 65535)
    at_least("position_bits", 16)
    at_most("position_bits", 32)
    for key in ("buffer_bytes", "accumulator_rows"):
        at_most(key, 2 ** (min(chip["position_bits"], 32) - 1) - 1, "2^(position_bits - 1) - 1")
    if chip["link_bytes"] == 0:
        rule("link_flits", chip["link_flits"] == 0, "0, as link_bytes is")
    else:
        for key in ("link_bytes", "link_flits"):
            rule(key, chip[key].bit_count() == 1, "a power of two")
        at_most("link_bytes", 64)
        at_least("row_bytes", 8 * chip["link_bytes"], "8 x link_bytes")
        at_least("link_flits", 16)
        at_most("link_flits", 256)
    return broken
