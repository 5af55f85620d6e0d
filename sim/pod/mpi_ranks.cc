// MPI's default is to abort the whole job on any error, so no call's result is checked.
#include <mpi.h>

#include <exception>
#include <vector>

#include "sim/pod/ranks.h"

namespace vtpu::sim {
namespace {

enum Tag : uint8_t { kConversation, kSwap };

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
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void Send(int to, const Message& message) override {
    MPI_Send(message.data(), static_cast<int>(message.size()), MPI_BYTE, to, kConversation, MPI_COMM_WORLD);
  }

  Message Receive(int from) override { return ReceiveTagged(from, kConversation); }

  std::map<int, Message> Swap(const std::map<int, Message>& messages) override {
    std::vector<MPI_Request> sends;
    for (const auto& [other, message] : messages) {
      MPI_Isend(message.data(), static_cast<int>(message.size()), MPI_BYTE, other, kSwap, MPI_COMM_WORLD,
                &sends.emplace_back());
    }
    std::map<int, Message> received;
    for (const auto& [other, message] : messages) received[other] = ReceiveTagged(other, kSwap);
    MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
    return received;
  }

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace

std::unique_ptr<Ranks> Ranks::Join() { return StartedAmongOthers() ? std::make_unique<MpiRanks>() : nullptr; }

}  // namespace vtpu::sim
