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

Json Layers(const Report& report, const profile::Measurements* measured) {
  const Profile& profile = report.profile;
  const std::vector<isa::Layer> totals = report.Layers();
  Json layers = Json::array();
  for (size_t i = 0; i < totals.size(); ++i) {
    const isa::Layer& layer = totals[i];
    Json cycles, utilization, causes;
    if (!profile.layer_cycles.empty()) {
      cycles = profile.layer_cycles[i];
      utilization = MxuUtilization(layer.macs, profile.layer_cycles[i], report.job.program.chip);
      if (measured) causes = Causes(measured->accounts[i]);
    }
    layers.push_back({{"name", layer.name},
                      {"operator", layer.op},
                      {"cycles", cycles},
                      {"macs", layer.macs},
                      {"mxu_utilization", utilization},
                      {"memory_bytes", layer.memory_bytes},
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

Json Links(const isa::PodShape& pod, int chip, const Counters& counters) {
  Json links = Json::object();
  for (const isa::Link link : isa::kLinks) {
    const std::optional<int> neighbour = pod.Neighbour(chip, link);
    if (!neighbour) continue;
    Json& own = links[std::string(Name(link))] = {{"to", *neighbour}};
    for (int i = 0; const std::string_view name : isa::kNames<isa::LinkCounter>) {
      own[std::string(name)] = counters.Of(link, static_cast<isa::LinkCounter>(i++));
    }
  }
  return links;
}

Json PodOf(const Report& report, const PodOptions& pod) {
  const auto counted = [&](const Json& value) { return report.profile.timed ? value : Json(); };
  Json chips = Json::array();
  for (int chip = 0; chip < pod.shape.chips(); ++chip) {
    const Profile& own = report.profile.chips[chip];
    chips.push_back({{"x", pod.shape.Position(chip, isa::Axis::kX)},
                     {"y", pod.shape.Position(chip, isa::Axis::kY)},
                     {"runs", own.samples},
                     {"cycles", counted(own.counters.cycles)},
                     {"macs", report.job.ProgramOf(chip).macs * own.samples},
                     {"bytes_read", counted(own.counters.bytes_read)},
                     {"bytes_written", counted(own.counters.bytes_written)},
                     {"links", counted(Links(pod.shape, chip, own.counters))},
                     {"units", counted(Units(own.counters))}});
  }
  return {{"shape", ToString(pod.shape)},
          {"ranks", pod.ranks != nullptr ? pod.ranks->size() : 1},
          {"link_latency", counted(pod.links.latency)},
          {"link_bandwidth", counted(pod.links.BytesPerCycle(report.job.program.chip))},
          {"link_errors", counted(pod.links.error_rate)},
          {"chips", chips}};
}

}  // namespace

std::string ToJson(const Report& report, const profile::Measurements* measured) {
  const Job& job = report.job;
  const Profile& profile = report.profile;
  const Counters& counters = profile.counters;
  const auto counted = [&](const Json& value) { return profile.timed ? value : Json(); };
  const Json json = {
      {"chip", job.device.chip},
      {"backend", Name(job.device.backend)},
      {"samples", profile.samples},
      {"cycles", counted(counters.cycles)},
      {"macs", report.Macs()},
      {"mxu_utilization", counted(report.Utilization())},
      {"memory_bytes", counted(counters.bytes_read + counters.bytes_written)},
      {"bytes_read", counted(counters.bytes_read)},
      {"bytes_written", counted(counters.bytes_written)},
      {"simulation_seconds", job.board ? Json() : Json(profile.host_seconds)},
      {"jobs", profile.jobs},
      {"board", job.board ? BoardOf(profile, job.board->facts) : Json()},
      {"pod", job.pod ? PodOf(report, *job.pod) : Json()},
      {"causes", measured ? Causes(measured->total) : Json()},
      {"layers", Layers(report, measured)},
      {"units", counted(job.program.chip.activity_counters ? Units(counters) : Json())},
  };
  // A model's names need not be valid UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace vtpu::cli
