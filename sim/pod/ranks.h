// The processes that mpirun has started. Rank 0 is the host, and the others only simulate chips.
#pragma once

#include <cstdlib>
#include <memory>
#include <string_view>

#include "sim/pod/message.h"

namespace vtpu::sim {

class Ranks {
 public:
  // Null unless this process is one of several. Throws InputError if it is, and the build has no MPI.
  static std::unique_ptr<Ranks> Join();

  // On the host it sends every other rank an empty message. A process that is failing just leaves, and mpirun
  // then stops the rest.
  virtual ~Ranks() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  virtual void Send(int to, const Message& message) = 0;
  virtual Message Receive(int from) = 0;
  // The same for flits, apart from those. Posting does not wait.
  virtual void Post(int to, Message message) = 0;
  virtual Message Collect(int from) = 0;

  // To start MPI only to ask would slow every run.
  static bool StartedAmongOthers() {
    const char* const size = std::getenv("OMPI_COMM_WORLD_SIZE");
    return size != nullptr && std::string_view(size) != "1";
  }
};

}  // namespace vtpu::sim
