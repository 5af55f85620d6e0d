// For a build without MPI.
#include "sim/pod/ranks.h"
#include "sw/support/error.h"

namespace vtpu::sim {

std::unique_ptr<Ranks> Ranks::Join() {
  if (StartedAmongOthers()) throw InputError("this build has no MPI; to add it, run: make mpi vtpu");
  return nullptr;
}

}  // namespace vtpu::sim
