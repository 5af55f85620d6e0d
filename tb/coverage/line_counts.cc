// Saves a chip's counts of lines in the working folder, when tb_coverage.sv says that its life is over.
#include <unistd.h>
#include <verilated.h>
#include <verilated_cov.h>

#include <string>

extern "C" void SaveLineCounts() {
  static int saved = 0;
  const std::string file = std::to_string(getpid()) + '-' + std::to_string(saved++) + ".dat";
  Verilated::threadContextp()->coveragep()->write(file.c_str());
}
