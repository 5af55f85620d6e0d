#include "sw/cli/destinations.h"

#include "sw/support/error.h"

namespace vtpu::cli {
namespace {

namespace fs = std::filesystem;

// Follows links, also to a file that does not exist yet. Pipes have no such name, and keep the given one.
fs::path Resolved(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : resolved;
}

}  // namespace

OutputFile& Destinations::Add(const fs::path& path) { return *required_.emplace_back(&Open(path)); }

OutputFile& Destinations::AddOptional(const fs::path& path) { return *optional_.emplace_back(&Open(path)); }

OutputFile& Destinations::Open(const fs::path& path) {
  OutputFile file(path);
  const fs::path resolved = Resolved(path);
  if (resolved != "/dev/null") {
    for (const fs::path& source : sources_) {
      if (Resolved(source) == resolved)
        throw InputError("{} is read, and would be overwritten", path.string());
    }
    for (const OutputFile& other : files_) {
      if (Resolved(other.path()) == resolved) throw InputError("{} would be written twice", path.string());
    }
    if (resolved == Resolved("/dev/stdout")) console_ = stderr;
  }
  return files_.emplace_back(std::move(file));
}

void Destinations::Commit() {
  for (OutputFile* file : required_) file->Commit();
  CommitOptional();
}

void Destinations::CommitOptional() {
  for (OutputFile* file : optional_) {
    if (file->written()) file->Commit();
  }
}

}  // namespace vtpu::cli
