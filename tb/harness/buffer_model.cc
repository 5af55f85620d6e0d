#include "tb/harness/buffer_model.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace vtpu::tb {

BufferModel::BufferModel(Harness& owner, BufferPins readers, BufferPins writers, size_t size)
    : Agent(owner),
      bytes(size),
      readers_(readers),
      writers_(writers),
      stalls_(readers.spans.size() + writers.spans.size(), Stalls(owner)) {
  Scramble(bytes);
}

std::span<std::byte> BufferModel::Row(const BufferPins& pins, size_t client) const {
  const size_t size = pins.rows.size() / pins.spans.size();
  return pins.rows.subspan(client * size, size);
}

// An access has only as many address bits as the buffer needs. A unit at fault may reach past its end.
std::byte& BufferModel::At(const RowSpan& span, int byte) {
  const size_t address = (span.address + byte) % std::bit_ceil(bytes.size());
  return address < bytes.size() ? bytes[address] : outside_;
}

void BufferModel::Scramble(std::span<std::byte> row) {
  for (size_t at = 0; at < row.size(); at += sizeof(int32_t)) {
    const int32_t junk = harness.dice().Bits();
    std::memcpy(&row[at], &junk, sizeof(junk));
  }
}

void BufferModel::Drive() {
  uint32_t allowed = 0;
  for (size_t client = 0; client < stalls_.size(); ++client) allowed |= !stalls_[client].Next() << client;
  readers_.allowed = allowed;
  writers_.allowed = allowed >> readers_.spans.size();

  for (const size_t client : answered_) Scramble(Row(readers_, client));
  answered_.clear();
  for (; !reading_.empty() && reading_.front().due <= harness.cycle(); reading_.pop_front()) {
    std::ranges::copy(reading_.front().row, Row(readers_, reading_.front().client).begin());
    answered_.push_back(reading_.front().client);
  }
  for (; !writing_.empty() && writing_.front().due <= harness.cycle(); writing_.pop_front()) {
    const Access& write = writing_.front();
    for (int byte = write.span.low; byte < write.span.high; ++byte) At(write.span, byte) = write.row[byte];
  }
}

void BufferModel::Sample() {
  for (size_t client = 0; client < readers_.spans.size(); ++client) {
    if (readers_.spans[client] == 0) continue;
    const auto span = std::bit_cast<RowSpan>(readers_.spans[client]);
    std::vector<std::byte> row(Row(readers_, client).size());
    Scramble(row);
    for (int byte = span.low; byte < span.high && byte < std::ssize(row); ++byte) row[byte] = At(span, byte);
    reading_.push_back({harness.cycle() + kReadLatency, client, span, std::move(row)});
    ++reads;
  }
  for (size_t client = 0; client < writers_.spans.size(); ++client) {
    if (writers_.spans[client] == 0) continue;
    auto span = std::bit_cast<RowSpan>(writers_.spans[client]);
    const std::span<std::byte> row = Row(writers_, client);
    span.high = std::min<size_t>(span.high, row.size());
    writing_.push_back({harness.cycle() + kWriteLatency, client, span, {row.begin(), row.end()}});
    ++writes;
  }
}

void RequireSameBytes(const Harness& harness, std::string_view place, std::span<const std::byte> expected,
                      std::span<const std::byte> actual) {
  harness.Require(expected.size() == actual.size(), "{} has the wrong size", place);
  if (std::memcmp(expected.data(), actual.data(), expected.size()) == 0) return;
  const auto [wanted, found] = std::ranges::mismatch(expected, actual);
  harness.Fail(fmt::format("byte {} of {}: expected {:#04x}, got {:#04x}", wanted - expected.begin(), place,
                           static_cast<int>(*wanted), static_cast<int>(*found)));
}

}  // namespace vtpu::tb
