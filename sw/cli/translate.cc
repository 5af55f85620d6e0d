// `vtpu compile`, `vtpu asm` and `vtpu disasm`.
#include <fmt/core.h>

#include "sw/cli/commands.h"
#include "sw/cli/destinations.h"
#include "sw/cli/model.h"
#include "sw/isa/assembler.h"
#include "sw/isa/disassembler.h"
#include "sw/isa/program_file.h"
#include "sw/runtime/executable.h"

namespace vtpu::cli {
namespace {

void WriteOutput(const FileOptions& options, const std::vector<std::filesystem::path>& sources,
                 std::span<const std::byte> bytes) {
  Destinations destinations(sources);
  destinations.Add(*options.output).Write(bytes);
  destinations.Commit();
}

}  // namespace

void CompileModel(const FileOptions& options) {
  const LoadedModel model = LoadModel(*options.source, options.model, options.chip, AskBoard(options.port));
  WriteOutput(options, model.sources, SerializeProgram(model.program));
  PrintNotes(model.notes);
}

// Unlike `compile`, it takes a file of any name.
void AssembleFile(const FileOptions& options) {
  const isa::ChipConfig chip = ChipOrDefault(options.chip);
  const isa::Program program = Assemble(ReadTextFile(*options.source), *options.source, chip);
  if (options.chip) RequireChip(program, chip);
  WriteOutput(options, {*options.source}, SerializeProgram(program));
}

void DisassembleModel(const FileOptions& options) {
  const LoadedModel model = LoadModel(*options.source, options.model, options.chip, {});
  const std::string text = Disassemble(model.program);
  if (options.output) {
    WriteOutput(options, model.sources, std::as_bytes(std::span(text)));
  } else {
    fmt::print("{}", text);
  }
  PrintNotes(model.notes);
}

}  // namespace vtpu::cli
