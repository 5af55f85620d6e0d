// Stands in for the unified buffer behind tb_buffer_ports. It gives no more than the buffer's contract does:
// grants come at random, and read data is junk outside its span and outside its cycle.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "tb/harness/harness.h"

namespace vtpu::tb {

// The bytes from `low` up to `high` of the row at `address`, laid out as on a wrapper's 64-bit pin.
struct RowSpan {
  uint32_t address = 0;
  uint16_t low = 0;
  uint16_t high = 0;
};

// All readers, or all writers.
struct BufferPins {
  uint32_t& allowed;                // A bit for each client.
  std::span<const uint64_t> spans;  // Of the accesses that are granted.
  std::span<std::byte> rows;
};

class BufferModel : public Agent {
 public:
  // From a grant to its read data, and to the first grant of a read that sees a write.
  static constexpr int kReadLatency = 3;
  static constexpr int kWriteLatency = 2;

  // Takes the pins of a wrapper.
  BufferModel(Harness& owner, auto& model, size_t size)
      : BufferModel(owner,
                    {model.reads_allowed_i, ArrayOf(model.reads_o),
                     std::as_writable_bytes(std::span(ArrayOf(model.read_data_i)))},
                    {model.writes_allowed_i, ArrayOf(model.writes_o),
                     std::as_writable_bytes(std::span(ArrayOf(model.write_data_o)))},
                    size) {}

  void Drive() override;
  void Sample() override;

  std::vector<std::byte> bytes;
  int64_t reads = 0;
  int64_t writes = 0;

 private:
  struct Access {
    int64_t due;
    size_t client;
    RowSpan span;
    std::vector<std::byte> row;
  };

  BufferModel(Harness& owner, BufferPins readers, BufferPins writers, size_t size);

  std::span<std::byte> Row(const BufferPins& pins, size_t client) const;
  std::byte& At(const RowSpan& span, int byte);
  void Scramble(std::span<std::byte> row);

  BufferPins readers_;
  BufferPins writers_;
  std::vector<Stalls> stalls_;  // The readers', then the writers'.
  std::deque<Access> reading_;
  std::deque<Access> writing_;
  std::vector<size_t> answered_;  // The readers that were given a row in the last cycle.
  std::byte outside_ = {};
};

// Fails at the first byte that differs.
void RequireSameBytes(const Harness& harness, std::string_view place, std::span<const std::byte> expected,
                      std::span<const std::byte> actual);

}  // namespace vtpu::tb
