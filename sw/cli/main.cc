#include "sw/cli/commands.h"

int main(int argc, char** argv) { return vtpu::cli::Main(argc, argv); }
