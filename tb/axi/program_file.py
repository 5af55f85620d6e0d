"""Reads what a host needs from a .vtpu file, by the layout in docs/assembly.md."""

import io
import struct
from typing import NamedTuple

from sw.isa.generate import definition, presets


class Program(NamedTuple):
    words: bytes
    window: bytes  # With the constant data in place.
    input_offsets: list[int]
    output_offsets: list[int]


def read_program(path):
    file = io.BytesIO(path.read_bytes()[24:])

    def numbers(layout):
        return struct.unpack("<" + layout, file.read(struct.calcsize("<" + layout)))

    def string(item_bytes=1):
        return file.read(item_bytes * numbers("Q")[0])

    def items(read_one):
        return [read_one() for _ in range(*numbers("Q"))]

    def option(layout):
        return numbers("?")[0] and numbers(layout)

    def port_offset():
        _name, _type, _shape, (offset,), _scale = (
            string(),
            numbers("B"),
            string(8),
            numbers("q"),
            option("fi"),
        )
        return offset

    string()
    numbers("".join("B" if presets.is_switch(name) else "i" for name in definition.load().parameters))
    string()
    _macs, window_bytes = numbers("qq")
    inputs, outputs = items(port_offset), items(port_offset)
    items(lambda: (string(), string(), numbers("qq"), option("B"), numbers("qq")))
    words = string(8)
    window = bytearray(window_bytes)
    for offset, data in items(lambda: (*numbers("q"), string())):
        window[offset : offset + len(data)] = data
    return Program(words, bytes(window), inputs, outputs)
