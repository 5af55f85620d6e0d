// MPI's default is to abort the whole job on any error, so no call's result is checked.
#include <mpi.h>

#include <deque>
#include <exception>
#include <utility>

#include "sim/pod/ranks.h"

namespace vtpu::sim {
namespace {

enum Tag : uint8_t { kConversation, kFlits };

Message ReceiveTagged(int from, Tag tag) {
  MPI_Status status;
  MPI_Probe(from, tag, MPI_COMM_WORLD, &status);
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Message message(size);
  MPI_Recv(message.data(), size, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return message;
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~MpiRanks() override {
    if (std::uncaught_exceptions() > 0) return;
    for (int other = 1; rank_ == 0 && other < size_; ++other) Send(other, {});
    for (Posted& posted : posted_) MPI_Wait(&posted.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void Send(int to, const Message& message) override {
    MPI_Send(message.data(), static_cast<int>(message.size()), MPI_BYTE, to, kConversation, MPI_COMM_WORLD);
  }

  Message Receive(int from) override { return ReceiveTagged(from, kConversation); }

  void Post(int to, Message message) override {
    while (!posted_.empty() && HasLeft(posted_.front())) posted_.pop_front();
    auto& [bytes, request] = posted_.emplace_back(std::move(message));
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, kFlits, MPI_COMM_WORLD, &request);
  }

  Message Collect(int from) override { return ReceiveTagged(from, kFlits); }

 private:
  struct Posted {
    Message bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static bool HasLeft(Posted& posted) {
    int done = 0;
    MPI_Test(&posted.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }

  std::deque<Posted> posted_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace

std::unique_ptr<Ranks> Ranks::Join() { return StartedAmongOthers() ? std::make_unique<MpiRanks>() : nullptr; }

}  // namespace vtpu::sim
