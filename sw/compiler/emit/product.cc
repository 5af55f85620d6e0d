#include "sw/compiler/emit/product.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "sw/compiler/plan/geometry.h"

namespace vtpu::compiler {
namespace {

// With more, a `matrix` would have no levels left to change tiles in.
constexpr size_t kMaxRowLevels = 5;

class ProductEmitter {
 public:
  ProductEmitter(const Tile& tile, int64_t first_row, Instructions& out)
      : tile_(tile),
        kernel_(tile.kernel),
        product_(std::get<Product>(kernel_.work)),
        first_(tile.loops.first),
        counts_(tile.loops.counts),
        out_(out),
        block_(kernel_.loops.size()),
        phase_(block_ + 1),
        accumulator_(graph::MakeIndex(phase_ + 1, {}, first_row)) {
    // Sums lie in the order in which they are streamed, so that neighbouring rows take different banks.
    for (Loop loop = kernel_.parallel; loop-- > kNoLoop + 1;) {
      if (loop != product_.column) sum_loops_.push_back(loop);
    }
    std::ranges::stable_sort(sum_loops_, {}, [&](Loop loop) {
      return loop == product_.position ? 0 : IsRowLoop(kernel_, loop) ? 1 : 2;
    });
    int64_t rows = 1;
    for (const Loop loop : sum_loops_) {
      accumulator_.coefficients[loop] = rows;
      accumulator_.offset -= rows * first_[loop];
      rows *= counts_[loop];
    }
    accumulator_.coefficients[block_] = rows;
  }

  void EmitSums() {
    for (const Piece& columns : Pieces(product_.column)) {
      if (product_.band) {
        const Loop position = product_.position;
        for (const Piece& bands : Cut(first_[position], counts_[position], product_.band->outputs))
          EmitBands(columns, bands);
      } else {
        for (const Piece& depth : Pieces(product_.depth)) EmitSums(columns, depth);
      }
    }
  }

  void EmitActivation() {
    for (const Piece& columns : Pieces(product_.column)) {
      for (const Piece& lanes : Cut(0, columns.width, ActivationLanes(kernel_, tile_.chip))) {
        Nest nest = {Origin(columns)};
        nest.origin[product_.column] += lanes.first;
        nest.origin[phase_] = lanes.first;
        // A change of channel stalls the stage, so those loops go outside.
        for (const bool changes : {false, true}) {
          for (const Loop loop : sum_loops_) {
            if (ChangesChannel(kernel_, loop) == changes) nest.Add(counts_[loop], {{loop}});
          }
        }
        nest.Add(lanes.blocks, {{product_.column, lanes.width}, {phase_, lanes.width}});
        AddBlocks(nest, columns);
        for (const Nest& part : nest.Unroll(isa::Activate::kLoops))
          out_.push_back({Activate(part, lanes.width)});
      }
    }
  }

 private:
  std::vector<Piece> Pieces(Loop loop) const { return Cut(first_[loop], counts_[loop], tile_.chip.array); }

  Shape Origin(const Piece& columns) const {
    Shape origin = first_;
    origin.resize(phase_ + 1);
    origin[product_.column] = columns.first;
    origin[block_] = (columns.first - first_[product_.column]) / tile_.chip.array;
    return origin;
  }

  void AddBlocks(Nest& nest, const Piece& columns) const {
    nest.Add(columns.blocks, {{product_.column, columns.width}, {block_}});
  }

  // Which of the rows that a filter reads start a window, and so give a result.
  using Keeps = std::array<std::optional<Bound>, 2>;

  Bound FirstPhases(int64_t count) const { return {graph::MakeIndex(phase_ + 1, {{phase_}}), count}; }
  Bound WithinTile(Loop loop) const {
    return {graph::MakeIndex(block_, {{loop}}, -first_[loop]), counts_[loop]};
  }

  void EmitSums(const Piece& columns, const Piece& depth) {
    Nest rows;
    Nest tiles = {Origin(columns)};
    tiles.origin[product_.depth] = depth.first;
    tiles.Add(depth.blocks, {{product_.depth, depth.width}});
    Keeps keeps;
    if (const Loop position = product_.position; position != kNoLoop) {
      rows.Add(product_.stride, {{product_.depth}, {phase_}});
      rows.Add(StreamPositions(product_, counts_[position], depth.width), {{position}});
      if (product_.stride > 1) keeps[0] = FirstPhases(1);
      keeps[1] = WithinTile(position);
    }
    EmitStream(rows, tiles, columns, depth.width, keeps);
  }

  void EmitBands(const Piece& columns, const Piece& bands) {
    const Band& band = *product_.band;
    Nest rows;
    Nest tiles = {Origin(columns)};
    tiles.origin[product_.position] = bands.first;
    rows.Add(band.pitch, {{product_.position}, {phase_}});
    rows.Add(counts_[band.row] + counts_[band.tap_row] - 1, {{band.row}});
    rows.Add(bands.blocks, {{product_.position, bands.width}});
    EmitStream(rows, tiles, columns, BandTaps(kernel_), {FirstPhases(bands.width), WithinTile(band.row)});
  }

  // Completes the levels that stream `rows` past one weight tile of `depth` rows, and those that change
  // `tiles`.
  void EmitStream(Nest& rows, Nest& tiles, const Piece& columns, int64_t depth, const Keeps& keeps) {
    const Band band = product_.band.value_or(Band{});
    for (Loop loop = kernel_.loops.size(); loop-- > kernel_.parallel;) {
      if (loop != product_.depth && loop != band.tap_row) tiles.Add(counts_[loop], {{loop}});
    }
    for (const Loop loop : sum_loops_) {
      if (loop == product_.position || loop == band.row) continue;
      (IsRowLoop(kernel_, loop) && rows.levels.size() < kMaxRowLevels ? rows : tiles)
          .Add(counts_[loop], {{loop}});
    }
    AddBlocks(tiles, columns);

    const size_t depth_left =
        std::min<size_t>(isa::Weights::kLoops - 1, isa::Matrix::kLoops - rows.levels.size());
    for (const Nest& part : tiles.Unroll(depth_left)) {
      out_.push_back({Weights(part, columns, depth)});
      out_.push_back({Matrix(part, rows.levels, columns, depth, keeps)});
    }
  }

  // The part that `weights` and `matrix` have in common.
  template <typename Reader>
  Reader Read(const Nest& nest, size_t input, int64_t lanes) const {
    const Window& window = tile_.windows[input];
    Reader reader = {.counts = nest.counts(), .source = nest.Walk(window.address)};
    nest.Guard(window, reader);
    reader.element = window.element;
    reader.lanes = lanes;
    reader.zero = static_cast<uint8_t>(product_.zeros[input]);
    return reader;
  }

  isa::Weights Weights(Nest nest, const Piece& columns, int64_t depth) const {
    nest.levels.insert(nest.levels.begin(), {depth, {{product_.depth}}});
    return Read<isa::Weights>(nest, Product::kWeights, columns.width);
  }

  isa::Matrix Matrix(Nest nest, const std::vector<Level>& rows, const Piece& columns, int64_t depth,
                     const Keeps& keeps) const {
    nest.levels.insert(nest.levels.begin(), rows.begin(), rows.end());
    auto matrix = Read<isa::Matrix>(nest, Product::kRows, product_.filter ? columns.width : depth);
    matrix.accumulator = nest.Walk(accumulator_);
    matrix.tile_loops = rows.size();
    matrix.reduce = nest.ReduceMask(kernel_, rows.size());
    matrix.accumulate = nest.Continues(kernel_);
    if (product_.filter) matrix.taps = depth;
    if (keeps[0]) matrix.keep0 = nest.Walk(*keeps[0]);
    if (keeps[1]) matrix.keep1 = nest.Walk(*keeps[1]);
    return matrix;
  }

  isa::Activate Activate(const Nest& nest, int64_t lanes) const {
    const Epilogue& epilogue = product_.epilogue;
    const Window& target = tile_.windows.back();
    isa::Activate activate = {.counts = nest.counts(),
                              .accumulator = nest.Walk(accumulator_),
                              .column = nest.Walk(graph::MakeIndex(phase_ + 1, {{phase_}})),
                              .target = nest.Walk(target.address),
                              .element = target.element,
                              .lanes = static_cast<int32_t>(lanes),
                              .biased = epilogue.biases.has_value(),
                              .scaling = epilogue.scaling,
                              .multiplier = epilogue.multiplier,
                              .exponent = epilogue.exponent,
                              .zero = epilogue.zero};
    const auto array = [&](size_t input) {
      const Window& window = tile_.windows[input];
      const isa::Cursor cursor = nest.Walk(window.address);
      for (size_t d = 0; d < cursor.strides.size(); ++d) {
        activate.channel.strides[d] = cursor.strides[d] / isa::SizeOf(window.element);
      }
      activate.channel.limit = tile_.chip.greatest_position();
      return cursor.base;
    };
    if (epilogue.biases) activate.biases = array(*epilogue.biases);
    if (epilogue.scaling == isa::Scaling::kChannel) {
      activate.multipliers = array(epilogue.multipliers);
      activate.exponents = array(epilogue.exponents);
    }
    if (epilogue.low || epilogue.high) {
      const bool floats = IsFloat(target.element);
      constexpr float kInfinity = std::numeric_limits<float>::infinity();
      activate.clamped = true;
      activate.low = epilogue.low.value_or(floats ? std::bit_cast<int32_t>(-kInfinity) : INT32_MIN);
      activate.high = epilogue.high.value_or(floats ? std::bit_cast<int32_t>(kInfinity) : INT32_MAX);
    }
    return activate;
  }

  const Tile& tile_;
  const Kernel& kernel_;
  const Product& product_;
  const Shape& first_;
  const Shape& counts_;
  Instructions& out_;
  // Two loops beyond the kernel's. One counts blocks of N columns. The other counts a filter's rows within
  // one stride or one band, or the activation stage's columns within a block.
  Loop block_;
  Loop phase_;
  AffineIndex accumulator_;
  std::vector<Loop> sum_loops_;  // The parallel loops but the column, innermost first.
};

}  // namespace

void EmitSums(const Tile& tile, int64_t first_row, Instructions& out) {
  ProductEmitter(tile, first_row, out).EmitSums();
}

void EmitActivation(const Tile& tile, int64_t first_row, Instructions& out) {
  ProductEmitter(tile, first_row, out).EmitActivation();
}

}  // namespace vtpu::compiler
