// Random load, store, transpose, send and receive instructions.
#include <algorithm>
#include <utility>

#include "sw/isa/pod_shape.h"
#include "tests/random/builder.h"

namespace vtpu::random_programs {
namespace {

using isa::Space;

constexpr int kMostRuns = 48;

// Puts the rows in bytes that it adds to the window.
Placed PlaceInWindow(Builder& builder, const Rows& rows, Flavor flavor, int alignment) {
  const int64_t room =
      std::max<int64_t>(builder.area_bytes(), builder.dice.OneIn(8) ? 3 * isa::kPageBytes : 0);
  Placed placed = Place(builder.dice, rows, {Space::kMemory, 0, room});
  const int64_t bytes = Length(placed.touched);
  const int64_t offset = builder.Allocate(builder.dice.Data(flavor, bytes), alignment);
  placed.cursor.base.offset += static_cast<int32_t>(offset - placed.touched.begin);
  placed.touched = {Space::kMemory, offset, offset + bytes};
  return placed;
}

// Runs that fit side by side in an area.
Rows RandomRuns(Builder& builder, int element_bytes) {
  Rows runs = {.lanes = builder.dice.Size(builder.area_bytes() / element_bytes),
               .element_bytes = element_bytes};
  runs.counts = RandomCounts(builder.dice, 0, isa::Load::kLoops,
                             std::min<int64_t>(kMostRuns, builder.area_bytes() / runs.bytes()));
  return runs;
}

}  // namespace

void AddLoad(Builder& builder) {
  Dice& dice = builder.dice;
  const bool round = builder.Floating();
  Flavor flavor = round ? Flavor::kFloat32 : static_cast<Flavor>(dice.Below(kFlavors));
  Rows runs = RandomRuns(builder, round ? 4 : 1);
  isa::Load load = {.counts = runs.counts, .bytes = runs.bytes(), .round = round};

  const std::vector<Result> stored = builder.Recent(Space::kMemory);
  if (!round && !stored.empty() && Length(stored.back().range) >= runs.bytes() && dice.OneIn(2)) {
    load.memory = Place(dice, runs, stored.back().range).cursor;
    flavor = stored.back().flavor;
  } else {
    load.memory = PlaceInWindow(builder, runs, flavor, runs.element_bytes).cursor;
  }
  if (round) {
    // Rounding each stride toward zero keeps the runs within the bytes that are theirs.
    for (int loop = 0; loop < isa::Load::kLoops; ++loop) {
      const int32_t excess = load.memory.strides[loop] % 4;
      load.memory.strides[loop] -= excess;
      load.memory.base.offset += std::min(excess, 0) * (load.counts[loop] - 1);
    }
    runs.element_bytes = 2;
    flavor = Flavor::kBf16;
  }
  runs.apart = true;
  const Placed target = Place(dice, runs, builder.AnyScratch());
  load.buffer = target.cursor;
  builder.Add(load, {{target.touched, flavor}});
}

void AddStore(Builder& builder) {
  Dice& dice = builder.dice;
  const auto flavor = static_cast<Flavor>(dice.Below(kFlavors));
  Rows runs = RandomRuns(builder, 1);
  const Range area = builder.Source(flavor, runs.bytes());
  const Placed source = Place(dice, runs, area);
  runs.apart = true;
  const Placed target = PlaceInWindow(builder, runs, Flavor::kWords, 1);

  // A gather: the address depends on data.
  const bool gathers = builder.Uses(isa::Unit::kSequencer) && dice.OneIn(3);
  const int by = gathers ? dice.Between(2, kLastDataRegister) : 0;
  const int reach = gathers ? dice.Between(0, area.end - source.touched.end) : 0;
  if (gathers) {
    builder.Add(isa::Read{by, Place(dice, {.lanes = 4}, builder.Source(Flavor::kWords, 4)).cursor.base});
    builder.Add(isa::Scalar{isa::Opcode::kAnd, by, by, reach});
  }
  builder.AddStore({runs.counts, target.cursor, source.cursor, runs.bytes()}, {target.touched, flavor}, by,
                   reach);
}

void AddTranspose(Builder& builder) {
  constexpr int kRowLoop = isa::Transpose::kLoops;  // A block's rows are laid out as one more loop.
  Dice& dice = builder.dice;
  isa::Transpose transpose = {.element = dice.Element(dice.OneIn(4))};
  const int size = SizeOf(transpose.element);
  const int most = builder.chip.row_bytes / 4;
  transpose.rows = dice.Width(most);
  transpose.columns = std::min<int64_t>(dice.Width(most), builder.area_bytes() / size / transpose.rows);
  const int64_t blocks = builder.area_bytes() / (size * transpose.rows * transpose.columns);
  transpose.counts = RandomCounts(dice, 0, kRowLoop, std::min<int64_t>(blocks, kMostRuns));

  const auto place = [&](Rows rows, int count, const Range& area, isa::Cursor& cursor, isa::Value& pitch) {
    rows.counts[kRowLoop] = count;
    const Placed placed = Place(dice, rows, area);
    cursor = placed.cursor;
    pitch = std::exchange(cursor.strides[kRowLoop], 0);
    return placed.touched;
  };
  const Flavor flavor = FlavorOf(transpose.element);
  const Range written = place({transpose.counts, transpose.rows, size, !dice.OneIn(8)}, transpose.columns,
                              builder.AnyScratch(), transpose.target, transpose.target_pitch);
  place({transpose.counts, transpose.columns, size}, transpose.rows,
        builder.Source(flavor, transpose.columns * size, {written}), transpose.source,
        transpose.source_pitch);
  builder.Add(transpose, {{written, flavor}});
}

// Each link has a quarter of one area to land in. The receive has its loops the other way round.
void AddTransfer(Builder& builder) {
  Dice& dice = builder.dice;
  const Range area = builder.AnyScratch();
  const int64_t quarter = Length(area) / std::ssize(isa::kLinks);
  isa::Send send = {.counts = RandomCounts(dice, 0, isa::Send::kLoops, std::min<int64_t>(quarter, 9))};
  isa::Receive receive = {.counts = {send.counts[1], send.counts[0]}};
  std::vector<Result> results;
  for (const isa::Link link : isa::kLinks) {
    if (dice.OneIn(3)) continue;
    const auto flavor = static_cast<Flavor>(dice.Below(kFlavors));
    const int bytes =
        dice.Size(std::min<int64_t>(quarter / Passes(send.counts), 40 * builder.chip.parcel_bytes()));
    CursorOf(send, link) = Place(dice, {send.counts, bytes}, builder.Source(flavor, bytes, {area})).cursor;
    const int64_t begin = area.begin + (quarter * static_cast<int>(link));
    const Placed target =
        Place(dice, {receive.counts, bytes, 1, true}, {Space::kBuffer, begin, begin + quarter});
    CursorOf(receive, Opposite(link)) = target.cursor;
    BytesOf(send, link) = BytesOf(receive, Opposite(link)) = bytes;
    results.push_back({target.touched, flavor});
  }
  builder.AddTransfer(send, receive, results);
}

}  // namespace vtpu::random_programs
