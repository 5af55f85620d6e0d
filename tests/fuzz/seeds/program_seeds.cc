// seed-programs FOLDER SOURCE... writes the seeds of the targets `assembly` and `program`.
#include "sw/isa/assembler.h"
#include "sw/isa/disassembler.h"
#include "sw/isa/program_file.h"
#include "sw/support/file.h"
#include "tests/isa/sample_program.h"

namespace {

namespace fs = std::filesystem;

void Save(const fs::path& path, std::span<const std::byte> bytes) {
  fs::create_directories(path.parent_path());
  vtpu::OutputFile file(path);
  file.Write(bytes);
  file.Commit();
}

void SaveBothForms(const fs::path& folder, const std::string& name, const vtpu::isa::Program& program) {
  const std::string listing = Disassemble(program);
  Save(folder / "assembly" / (name + "-listing.s"), std::as_bytes(std::span(listing)));
  Save(folder / "program" / (name + ".vtpu"), SerializeProgram(program));
}

}  // namespace

int main(int argc, char** argv) {
  const fs::path folder = argv[1];
  vtpu::isa::Program sample = vtpu::isa::SampleProgram();
  SaveBothForms(folder, "sample", sample);
  sample.chip.name = "custom";
  SaveBothForms(folder, "custom-chip", sample);
  for (const fs::path source : std::span(argv + 2, argc - 2)) {
    Save(folder / "assembly" / source.filename(), vtpu::ReadFile(source));
    SaveBothForms(folder, source.stem(),
                  Assemble(vtpu::ReadTextFile(source), source.c_str(), vtpu::isa::Preset("edge")));
  }
}
