// What vtpu takes at most. docs/limits.md has them as a table.
//
// A few bytes of a file can ask for any amount of memory or time, so each is checked before the work begins.
#pragma once

#include <cstdint>

namespace vtpu::limits {

inline constexpr int64_t kFileBytes = int64_t{8} << 30;
inline constexpr int64_t kPicturePixels = int64_t{1} << 27;

// Of one tensor. The chip has 32 bits for an address, and for an index with its sign.
inline constexpr int64_t kAxes = 32;
inline constexpr int64_t kWorkingAxes = 4 * kAxes;  // Within an operator, an axis can become several.
inline constexpr int64_t kElements = INT32_MAX;
inline constexpr int64_t kTensorBytes = UINT32_MAX;

// Some operators list the entries of an axis on the host, and a resize lists several taps for each.
inline constexpr int64_t kListedEntries = 1 << 24;
inline constexpr int64_t kResizedEntries = 1 << 20;
inline constexpr int64_t kTapsOfAnEntry = 10'000;

// Of a model.
inline constexpr int64_t kOperators = 100'000;
inline constexpr int64_t kPrimitives = 2'000'000;
inline constexpr int64_t kTrips = 10'000;
inline constexpr int64_t kWeightBytes = int64_t{8} << 30;
inline constexpr int64_t kMacs = int64_t{1} << 48;

// One part of a file can stand in many places. This is for all of them together.
constexpr int64_t SpelledOutBytes(int64_t file_bytes) { return (int64_t{128} << 20) + (8 * file_bytes); }

// For what the host computes from `stored` elements of the file: in one tensor, and in all.
constexpr int64_t FoldedElements(int64_t stored) { return (int64_t{1} << 25) + (16 * stored); }
constexpr int64_t FoldingSteps(int64_t stored) { return (int64_t{1} << 28) + (1024 * stored); }

}  // namespace vtpu::limits
