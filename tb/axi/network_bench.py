"""The chip between cocotbext-axi's AXI-Lite master and AXI RAM, which pause at random on all ten channels."""

import logging
import os
import random
from pathlib import Path

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, with_timeout
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiRam

from sw.isa.generate import definition
from tb.axi.program_file import read_program

OFFSETS = {name: register.offset for name, register in definition.load().registers.items()}
START, DONE, FAULTED = 1, 1, 2
CODE, WINDOW = 0x1234_5000, 0xC000_0000
PERIOD_NS, MOST_CYCLES = 10, 200_000


def pauses(dice):
    while True:
        share = dice.choice([0, 0.1, 0.5, 0.9])
        yield from [dice.random() < share for _ in range(dice.randint(1, 100))]


class Bench:
    def __init__(self, chip, seed):
        self.chip, self.dice = chip, random.Random(seed)
        self.folder = Path(os.environ["NETWORK"])
        self.program = read_program(self.folder / "network.vtpu")
        for name in ("s_axil", "m_axi"):
            logging.getLogger(f"cocotb.{chip._name}.{name}").setLevel(logging.WARNING)
        chip.rst_ni.value = chip.link_tx_ready_i.value = chip.link_rx_valid_i.value = chip.link_rx_i.value = 0
        clocking = {"clock": chip.clk_i, "reset": chip.rst_ni, "reset_active_level": False}
        self.host = AxiLiteMaster(AxiLiteBus.from_prefix(chip, "s_axil"), **clocking)
        self.memory = AxiRam(AxiBus.from_prefix(chip, "m_axi"), size=2**32, **clocking)
        for side in (self.host, self.memory):
            writes, reads = side.write_if, side.read_if
            for channel in (
                writes.aw_channel,
                writes.w_channel,
                writes.b_channel,
                reads.ar_channel,
                reads.r_channel,
            ):
                channel.set_pause_generator(pauses(random.Random(self.dice.random())))
        Clock(chip.clk_i, PERIOD_NS, "ns").start(start_high=False)

    async def reset(self):
        self.chip.rst_ni.value = 0
        await ClockCycles(self.chip.clk_i, 4)
        self.chip.rst_ni.value = 1
        await ClockCycles(self.chip.clk_i, 2)

    async def start(self):
        self.memory.write(CODE, self.program.words)
        self.memory.write(WINDOW, self.program.window)
        self.memory.write(WINDOW + self.program.input_offsets[0], np.load(self.folder / "x.npy").tobytes())
        for name, value in {
            "program_address": CODE,
            "program_words": len(self.program.words) // 8,
            "window_address": WINDOW,
            "window_bytes": len(self.program.window),
            "interrupt_enable": DONE | FAULTED,
            "command": START,
        }.items():
            await self.host.write_dword(OFFSETS[name], value)

    async def expect_right_output(self):
        await with_timeout(RisingEdge(self.chip.irq_o), MOST_CYCLES * PERIOD_NS, "ns")
        assert await self.host.read_dword(OFFSETS["interrupt_pending"]) == DONE
        expected = np.load(self.folder / "y.npy").tobytes()
        assert self.memory.read(WINDOW + self.program.output_offsets[0], len(expected)) == expected
        cocotb.log.info("%d cycles", await self.host.read_qword(OFFSETS["cycles"]))

    async def until_within_burst(self, channel):
        valid, ready, last = (self.chip[f"m_axi_{channel}{name}"] for name in ("valid", "ready", "last"))
        for _ in range(self.dice.randint(1, 4)):
            await RisingEdge(self.chip.clk_i)
            while not (valid.value == 1 and ready.value == 1 and last.value == 0):
                await RisingEdge(self.chip.clk_i)


@cocotb.test
async def runs_a_network(chip):
    bench = Bench(chip, seed=1)
    await bench.reset()
    await bench.start()
    await bench.expect_right_output()


@cocotb.test(timeout_time=3 * MOST_CYCLES * PERIOD_NS, timeout_unit="ns")
async def recovers_from_resets_within_bursts(chip):
    bench = Bench(chip, seed=2)
    await bench.reset()
    for channel in "rw":
        await bench.start()
        await bench.until_within_burst(channel)
        await bench.reset()
    await bench.start()
    await bench.expect_right_output()
