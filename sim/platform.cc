#include "sim/platform.h"

#include <tlm_utils/simple_initiator_socket.h>

#include <algorithm>
#include <string>
#include <systemc>
#include <tlm>
#include <utility>
#include <vector>

#include "sim/chip/built_presets.h"
#include "sim/chip/chip_module.h"
#include "sim/hbm/hbm.h"
#include "sim/systemc_context.h"
#include "sw/support/error.h"

namespace vtpu::sim {
namespace {

using sc_core::sc_time;

void Describe(tlm::tlm_generic_payload& payload, tlm::tlm_command command, uint32_t address,
              std::span<std::byte> bytes) {
  payload.set_command(command);
  payload.set_address(address);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(bytes.data()));
  payload.set_data_length(bytes.size());
  payload.set_streaming_width(bytes.size());
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

// The top of the design, whose own sockets are the host's. The host's program runs outside the kernel, and
// starts it whenever it needs time to pass.
class Platform : public sc_core::sc_module {
 public:
  Platform(const sc_core::sc_module_name& name, std::unique_ptr<ClockedChip> chip,
           const PlatformOptions& options)
      : sc_module(name),
        period_(sc_time::from_value(options.memory.chip_period_ps())),
        hbm_("hbm", options.memory),
        chip_("chip", std::move(chip), period_, hbm_.quantum_cycles(), options.bus) {
    for (int port = 0; port < chip_.memory_ports(); ++port) chip_.memory(port).bind(hbm_.socket);
    chip_.Watch(options.watchers, [this] { return hbm_.counters(); });
    chip_.interrupt.bind(interrupt_);
    memory_.bind(hbm_.socket);
    registers_.bind(chip_.registers);
    registers_.register_nb_transport_bw(this, &Platform::Answered);

    SC_METHOD(WakeHost);
    sensitive << interrupt_.posedge_event();
    dont_initialize();
  }

  bool interrupt() const { return interrupt_.read(); }

  void Run(uint32_t cycles) {
    sc_core::sc_start(sc_time::from_value(period_.value() * cycles));
    if (const std::string malfunction = chip_.Malfunction(); !malfunction.empty()) {
      throw DeviceError("the RTL is at fault: {}", malfunction);
    }
  }

  uint32_t AccessRegister(tlm::tlm_command command, uint32_t offset, uint32_t value) {
    constexpr uint32_t kPatienceCycles = 1000;
    // So a program's cycles do not depend on when it starts, or on what ran before it.
    if (command == tlm::TLM_WRITE_COMMAND && offset == isa::registers::kCommand &&
        isa::Command::Unpack(value).start)
      hbm_.Restart();
    register_value_ = value;
    Describe(access_, command, offset, std::as_writable_bytes(std::span(&register_value_, 1)));
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_time delay;
    registers_->nb_transport_fw(access_, phase, delay);

    // The chip may be a quantum ahead, and a slow memory's quantum is long.
    const sc_time deadline = sc_core::sc_time_stamp() + period_ * (kPatienceCycles + hbm_.quantum_cycles());
    while (access_.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE) {
      if (sc_core::sc_time_stamp() >= deadline) throw DeviceError("register {:#x} does not answer", offset);
      Run(kPatienceCycles);
    }
    if (access_.is_response_error()) throw DeviceError("register {:#x} answered with a bus error", offset);
    return register_value_;
  }

  // Takes no simulated time.
  void Copy(tlm::tlm_command command, uint32_t address, std::span<std::byte> bytes) {
    tlm::tlm_generic_payload payload;
    Describe(payload, command, address, bytes);
    if (memory_->transport_dbg(payload) != bytes.size()) {
      throw DeviceError("{} bytes at {:#x} are outside device memory", bytes.size(), address);
    }
  }

 private:
  SC_HAS_PROCESS(Platform);

  void WakeHost() { sc_core::sc_pause(); }

  tlm::tlm_sync_enum Answered(tlm::tlm_generic_payload& /*access*/, tlm::tlm_phase& /*phase*/,
                              sc_time& /*delay*/) {
    WakeHost();
    return tlm::TLM_COMPLETED;
  }

  sc_time period_;
  Hbm hbm_;
  ChipModule chip_;
  sc_core::sc_signal<bool> interrupt_{"interrupt"};
  tlm_utils::simple_initiator_socket<Platform> registers_{"registers"};
  tlm_utils::simple_initiator_socket<Platform> memory_{"memory"};
  tlm::tlm_generic_payload access_;
  uint32_t register_value_ = 0;
};

class PlatformTransport final : public Transport {
 public:
  PlatformTransport(std::unique_ptr<ClockedChip> chip, const PlatformOptions& options)
      : memory_bytes_(std::min(options.memory.capacity(), kAddressSpaceBytes)),
        observers_(options.watchers.observers) {
    const Scope scope(context_);
    platform_.emplace("platform", std::move(chip), options);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);  // Sockets work only once the design is elaborated.
  }

  ~PlatformTransport() override {
    const Scope scope(context_);
    platform_.reset();
  }

  uint32_t ReadRegister(uint32_t offset) override {
    const Scope scope(context_);
    const uint32_t value = platform_->AccessRegister(tlm::TLM_READ_COMMAND, offset, 0);
    for (ChipObserver* observer : observers_) observer->OnRegisterRead(offset, value);
    return value;
  }

  void WriteRegister(uint32_t offset, uint32_t value) override {
    const Scope scope(context_);
    for (ChipObserver* observer : observers_) observer->OnRegisterWrite(offset, value);
    platform_->AccessRegister(tlm::TLM_WRITE_COMMAND, offset, value);
  }

  void ReadMemory(uint32_t address, std::span<std::byte> bytes) override {
    const Scope scope(context_);
    platform_->Copy(tlm::TLM_READ_COMMAND, address, bytes);
  }

  void WriteMemory(uint32_t address, std::span<const std::byte> bytes) override {
    const Scope scope(context_);
    for (ChipObserver* observer : observers_) observer->OnHostWrite(address, bytes);
    // A payload has no const pointer, but a write only reads through it.
    platform_->Copy(tlm::TLM_WRITE_COMMAND, address, {const_cast<std::byte*>(bytes.data()), bytes.size()});
  }

  bool Advance(uint32_t cycles) override {
    const Scope scope(context_);
    if (!platform_->interrupt()) platform_->Run(cycles);
    return platform_->interrupt();
  }

  uint64_t memory_bytes() const override { return memory_bytes_; }
  bool counts_cycles() const override { return true; }

 private:
  using Scope = SystemcContext::Scope;

  uint64_t memory_bytes_;
  std::vector<ChipObserver*> observers_;
  SystemcContext context_;
  std::optional<Platform> platform_;
};

}  // namespace

std::unique_ptr<Transport> OpenPlatform(std::string_view preset, const PlatformOptions& options) {
  const auto& built = BuiltPresets();
  if (built.contains(preset)) return OpenPlatform(built.at(preset)(options.state_seed), options);
  std::string names;
  for (const auto& [name, maker] : built) names += fmt::format("{};", name);
  throw InputError(
      "this build has no RTL for the chip '{0}'; to add it, run: cmake --preset default "
      "'-DVTPU_PRESETS={1}{0}' && make",
      preset, names);
}

std::unique_ptr<Transport> OpenPlatform(std::unique_ptr<ClockedChip> chip, const PlatformOptions& options) {
  return std::make_unique<PlatformTransport>(std::move(chip), options);
}

}  // namespace vtpu::sim
