#include "sw/driver/model_transport.h"

#include <deque>
#include <optional>
#include <string>

namespace vtpu {
namespace {

namespace registers = isa::registers;

class ModelTransport final : public Transport {
 public:
  ModelTransport(const isa::ChipConfig& chip, const reference::MachineOptions& options)
      : chip_(chip), options_(options) {}

  uint32_t ReadRegister(uint32_t offset) override {
    if (const uint32_t* setting = launch_.Setting(offset)) return *setting;
    const uint32_t parameter = (offset - registers::kParameters) / sizeof(uint32_t);
    if (parameter < registers::kParametersCount) return chip_.ToWords()[parameter];
    if (offset == registers::kMarkCycle && !run_.marks.empty()) run_.marks.pop_front();
    // clang-format off
    switch (offset) {
      case registers::kIdentity: return isa::kIdentity;
      case registers::kVersion: return isa::kVersion;
      case registers::kStatus: return run_.status.Pack();
      case registers::kInterruptEnable: return enabled_events_;
      case registers::kInterruptPending: return pending_events_;
      case registers::kFault: return run_.fault.Pack();
      case registers::kProgramCounter: return run_.word;
      case registers::kMarkUnits: return run_.marks.empty() ? 0 : 1U << static_cast<int>(run_.marks.front());
      default: return 0;
    }
    // clang-format on
  }

  void WriteRegister(uint32_t offset, uint32_t value) override {
    if (uint32_t* setting = launch_.Setting(offset); setting && !run_.status.busy) *setting = value;
    if (offset == registers::kInterruptEnable) enabled_events_ = isa::Events::Unpack(value).Pack();
    if (offset == registers::kInterruptPending) pending_events_ &= ~value;
    if (offset == registers::kCommand) Obey(isa::Command::Unpack(value));
  }

  uint64_t memory_bytes() const override { return options_.memory_bytes; }
  void ReadMemory(uint32_t address, std::span<std::byte> bytes) override { memory_.Read(address, bytes); }
  void WriteMemory(uint32_t address, std::span<const std::byte> bytes) override {
    memory_.Write(address, bytes);
  }

  bool Advance(uint32_t cycles) override {
    if (run_.status.busy && !interrupt()) Step(cycles);
    return interrupt();
  }

  bool counts_cycles() const override { return false; }
  std::string fault_detail() const override { return run_.detail; }

 private:
  // What `start` clears.
  struct Run {
    isa::Status status;
    isa::FaultReport fault;
    std::string detail;
    uint32_t word = 0;
    std::deque<isa::Unit> marks;
  };

  bool interrupt() const { return (pending_events_ & enabled_events_) != 0; }

  void Obey(isa::Command command) {
    if (command.abort) {
      machine_.reset();
      run_.status = {};
    } else if (command.start && !run_.status.busy) {
      machine_.emplace(chip_, memory_, launch_, options_);
      run_ = {.status = {.busy = true}};
    }
  }

  void Step(uint32_t steps) {
    const reference::State state = machine_->Run(steps);
    run_.word = machine_->program_counter();
    for (const isa::Unit unit : machine_->TakeMarks()) {
      const bool full = run_.marks.size() == isa::kMarkDepth;
      run_.status.marks_lost |= full;
      if (!full) run_.marks.push_back(unit);
    }
    if (state == reference::State::kRunning) return;

    if (const auto& fault = machine_->fault()) {
      run_.fault = {fault->cause, fault->unit};
      run_.detail = fault->reason;
    } else if (const auto& race = machine_->race()) {
      run_.fault = {isa::Fault::kNone, race->second.unit};
      run_.word = race->second.word;
      run_.detail = ToString(*race);
    }
    run_.status.busy = false;
    run_.status.done = state == reference::State::kDone;
    run_.status.faulted = !run_.status.done;
    pending_events_ |= isa::Events{.done = run_.status.done, .faulted = run_.status.faulted}.Pack();
  }

  isa::ChipConfig chip_;
  reference::MachineOptions options_;
  SparseMemory memory_;
  reference::Launch launch_;
  std::optional<reference::Machine> machine_;
  Run run_;
  uint32_t enabled_events_ = 0;
  uint32_t pending_events_ = 0;
};

}  // namespace

std::unique_ptr<Transport> OpenIsaModel(const isa::ChipConfig& chip,
                                        const reference::MachineOptions& options) {
  return std::make_unique<ModelTransport>(chip, options);
}

}  // namespace vtpu
