#include "sim/chip/chip_module.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

namespace vtpu::sim {
namespace {

using sc_core::sc_time;

constexpr int kResetCycles = 4;

}  // namespace

ChipModule::ChipModule(const sc_core::sc_module_name& name, std::unique_ptr<ClockedChip> chip,
                       const sc_time& period, int quantum_cycles, const BusOptions& options)
    : sc_module(name),
      chip_(std::move(chip)),
      period_(period),
      quantum_cycles_(quantum_cycles),
      register_master_(options.delay_seed) {
  for (int port = 0; port < chip_->memory_ports(); ++port) {
    bridges_.emplace_back(fmt::format("memory{}", port).c_str(), port, chip_->port_bytes(), options,
                          chip_->probe());
  }
  registers.register_nb_transport_fw(this, &ChipModule::BeginAccess);
  SC_METHOD(RunAhead);

  pins_.reset = true;
  for (int cycle = 0; cycle < kResetCycles; ++cycle) chip_->Tick(pins_);
  pins_.reset = false;
}

void ChipModule::Watch(const Watchers& watchers, std::function<hbm::Counters()> memory_counters) {
  chip_->Watch(watchers);
  memory_counters_ = std::move(memory_counters);
}

std::string ChipModule::Malfunction() const {
  if (chip_->assertion_failed()) return "an assertion failed";
  for (const MemoryBridge& bridge : bridges_) {
    if (!bridge.violation().empty()) return bridge.violation();
  }
  return {};
}

tlm::tlm_sync_enum ChipModule::BeginAccess(tlm::tlm_generic_payload& access, tlm::tlm_phase& phase,
                                           sc_time& /*delay*/) {
  if (phase == tlm::END_RESP) return tlm::TLM_COMPLETED;
  uint32_t data = 0;
  if (access.get_data_length() != sizeof(data)) {
    access.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    return tlm::TLM_COMPLETED;
  }
  if (access.is_write()) {
    std::memcpy(&data, access.get_data_ptr(), sizeof(data));
    register_master_.StartWrite(access.get_address(), data);
  } else {
    register_master_.StartRead(access.get_address());
  }
  access_ = &access;
  return tlm::TLM_ACCEPTED;
}

void ChipModule::EndAccess(RegisterMaster::Answer answer, sc_time delay) {
  tlm::tlm_generic_payload& access = *std::exchange(access_, nullptr);
  if (access.is_read()) std::memcpy(access.get_data_ptr(), &answer.data, sizeof(answer.data));
  access.set_response_status(answer.status == AxiStatus::kOkay ? tlm::TLM_OK_RESPONSE
                                                               : tlm::TLM_GENERIC_ERROR_RESPONSE);
  tlm::tlm_phase phase = tlm::BEGIN_RESP;
  registers->nb_transport_bw(access, phase, delay);
}

// Stops early when a register access ends, so that the host's next one does not wait for a quantum.
void ChipModule::RunAhead() {
  const sc_time& start = sc_core::sc_time_stamp();
  sc_time now = start;
  std::optional<RegisterMaster::Answer> answer;
  if (chip_->probe().wants_memory()) chip_->probe().ReportMemory(memory_counters_());
  do {
    if (access_) answer = register_master_.Cycle(pins_.registers);
    MemoryPins* port = pins_.memory.data();
    for (MemoryBridge& bridge : bridges_) bridge.Cycle(*port++, now);
    chip_->Tick(pins_);
    now += period_;
    if (++cycle_of_quantum_ == quantum_cycles_) cycle_of_quantum_ = 0;
  } while (cycle_of_quantum_ != 0 && !answer);

  if (answer) EndAccess(*answer, now - start);
  interrupt.write(pins_.interrupt);
  next_trigger(now - start);
}

}  // namespace vtpu::sim
