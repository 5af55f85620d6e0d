#pragma once

#include <cstdio>
#include <deque>
#include <filesystem>
#include <vector>

#include "sw/support/file.h"

namespace vtpu::cli {

// The files that one command writes. None is replaced until all are complete.
class Destinations {
 public:
  // `sources` are the files that the command reads.
  explicit Destinations(std::vector<std::filesystem::path> sources) : sources_(std::move(sources)) {}

  // Throws InputError if the file cannot be written, is a source, or has been added before.
  OutputFile& Add(const std::filesystem::path& path);
  void Commit();

  // Where to print for people: the standard output, unless a file goes there.
  std::FILE* console() const { return console_; }

 private:
  std::vector<std::filesystem::path> sources_;
  std::deque<OutputFile> files_;
  std::FILE* console_ = stdout;
};

}  // namespace vtpu::cli
