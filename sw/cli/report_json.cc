#include <nlohmann/json.hpp>

#include "sw/cli/report.h"
#include "sw/profile/profiler.h"

namespace vtpu::cli {
namespace {

using Json = nlohmann::ordered_json;

Json Causes(const profile::Account& account) {
  Json causes;
  for (size_t i = 0; i < account.causes.size(); ++i) {
    causes[std::string(profile::kCauses[i].key)] = account.causes[i];
  }
  return causes;
}

Json Layers(const isa::Program& program, const Profile& profile, const profile::Measurements* measured) {
  Json layers = Json::array();
  for (size_t i = 0; i < program.layers.size(); ++i) {
    const isa::Layer& layer = program.layers[i];
    const int64_t macs = layer.macs * profile.samples;
    Json cycles, utilization, causes;
    if (!profile.layer_cycles.empty()) {
      cycles = profile.layer_cycles[i];
      utilization = MxuUtilization(macs, profile.layer_cycles[i], program.chip);
      if (measured) causes = Causes(measured->accounts[i]);
    }
    layers.push_back({{"name", layer.name},
                      {"operator", layer.op},
                      {"cycles", cycles},
                      {"macs", macs},
                      {"mxu_utilization", utilization},
                      {"memory_bytes", layer.memory_bytes * profile.samples},
                      {"causes", causes}});
  }
  return layers;
}

Json Units(const Counters& counters) {
  Json units;
  for (size_t unit = 0; unit < counters.units.size(); ++unit) {
    Json& activities = units[std::string(isa::kNames<isa::Unit>[unit])];
    for (size_t i = 0; i < counters.units[unit].size(); ++i) {
      activities[std::string(isa::kNames<isa::Activity>[i])] = counters.units[unit][i];
    }
  }
  return units;
}

Json BoardOf(const Profile& profile, const BoardFacts& facts) {
  return {{"virtual", facts.is_virtual},
          {"clock_hz", facts.clock_hz},
          {"baud", facts.baud},
          {"upload_bytes", profile.upload.bytes},
          {"upload_seconds", profile.upload.seconds},
          {"run_seconds", profile.host_seconds},
          {"retries", profile.retries}};
}

}  // namespace

std::string ToJson(const Report& report, const profile::Measurements* measured) {
  const Profile& profile = report.profile;
  const Counters& counters = profile.counters;
  const int64_t macs = report.program.macs * profile.samples;
  const auto counted = [&](const Json& value) { return profile.timed ? value : Json(); };
  const Json json = {
      {"chip", report.device.chip},
      {"backend", Name(report.device.backend)},
      {"samples", profile.samples},
      {"cycles", counted(counters.cycles)},
      {"macs", macs},
      {"mxu_utilization", counted(MxuUtilization(macs, counters.cycles, report.program.chip))},
      {"memory_bytes", counted(counters.bytes_read + counters.bytes_written)},
      {"bytes_read", counted(counters.bytes_read)},
      {"bytes_written", counted(counters.bytes_written)},
      {"simulation_seconds", report.board ? Json() : Json(profile.host_seconds)},
      {"jobs", profile.jobs},
      {"board", report.board ? BoardOf(profile, report.board->facts) : Json()},
      {"causes", measured ? Causes(measured->total) : Json()},
      {"layers", Layers(report.program, profile, measured)},
      {"units", counted(report.program.chip.activity_counters ? Units(counters) : Json())},
  };
  // A model's names need not be valid UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace vtpu::cli
