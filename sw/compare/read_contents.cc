#include "sw/compare/read_contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "sw/isa/assembler.h"
#include "sw/runtime/executable.h"

namespace vtpu::compare {
namespace {

// All but the buffer itself passes through the buffer's first rows, a piece at a time.
constexpr std::string_view kSource = R"(
.output BUFFER uint8[buffer_bytes]
.output SUMS uint32[accumulator_rows, array]
.output REGISTERS uint32[{registers}, {slots}, vector_lanes]
.output TABLES uint32[{entries}, table_lanes]

store memory=BUFFER bytes=buffer_bytes signals=activate
move r1, 0
move r2, SUMS
move r3, accumulator_rows
sums:
  activate waits=store signals=store counts=[ceil_div(array, rescalers)] accumulator=r1 element=int32
      column=0[rescalers] channel=0[rescalers] < array target=0[4 * rescalers] lanes=rescalers
  store waits=activate signals=activate memory=r2 bytes=4 * array
  add r1, r1, 1
  add r2, r2, 4 * array
  blt r1, r3, sums

sync store signals=vector
{each_register}
move r1, 0
move r2, TABLES
move r3, {entries}
tables:
  vector waits=store signals=store counts=[1, steps] lanes=table_lanes format0={{element=int32}}
      step lookup d=v0 a=r1 store=0
  store waits=vector signals=vector memory=r2 bytes=4 * table_lanes
  add r1, r1, 1
  add r2, r2, 4 * table_lanes
  blt r1, r3, tables
halt
)";

constexpr std::string_view kRegisterSource = R"(
vector waits=store signals=store counts=[{1}, steps] lanes=vector_lanes
    stream0=0[4 * vector_lanes] format0={{element=int32}}
    step or d=v{0} a=v{0} b=0 store=0
store waits=vector signals=vector memory=REGISTERS + {0} * {1} * 4 * vector_lanes bytes={1} * 4 * vector_lanes
)";

}  // namespace

reference::Contents ReadContents(Device& device) {
  std::string each_register;
  for (int number = 0; number < isa::kVectorRegisters; ++number) {
    each_register += fmt::format(kRegisterSource, number, isa::kVectorSlots);
  }
  const std::string source =
      fmt::format(kSource, fmt::arg("registers", isa::kVectorRegisters), fmt::arg("slots", isa::kVectorSlots),
                  fmt::arg("entries", isa::kTableEntries), fmt::arg("each_register", each_register));
  isa::Program program = isa::Assemble(source, "read_contents", device.chip());
  program.layers = {{.memory_bytes = program.window_bytes}};  // Lengthens the deadline.
  const std::vector<Tensor> outputs = Executable(device, program).Run({}).outputs;

  reference::Contents contents(device.chip());
  auto output = outputs.begin();
  std::ranges::copy(output->bytes(), contents.buffer.begin());
  for (std::vector<uint32_t>* words :
       {&contents.accumulators, &contents.vector_registers, &contents.tables}) {
    std::ranges::copy((++output)->values<uint32_t>(), words->begin());
  }
  return contents;
}

}  // namespace vtpu::compare
