#include "sw/compiler/fuse/expression.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <limits>
#include <map>
#include <utility>

#include "sw/isa/units.h"

namespace vtpu::compiler {
namespace {

using enum isa::VectorOp;

constexpr size_t kMaxSteps = std::tuple_size_v<decltype(isa::Vector::steps)>;
constexpr size_t kMaxConstants = std::tuple_size_v<decltype(isa::Vector::constants)>;

std::pair<int64_t, int64_t> IntegerRange(DType dtype) {
  return VisitDType(dtype, []<typename T>(T) -> std::pair<int64_t, int64_t> {
    if constexpr (std::is_integral_v<T>)
      return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
    return {};
  });
}

}  // namespace

Expression::Id Expression::Add(Term term) {
  terms_.push_back(std::move(term));
  return terms_.size() - 1;
}

Expression::Id Expression::Load(size_t input, DType dtype) {
  return Add(
      {.kind = Kind::kLoad, .number = static_cast<int32_t>(input), .format = {.element = ElementOf(dtype)}});
}

Expression::Id Expression::Constant(int32_t bits) { return Add({.kind = Kind::kConstant, .number = bits}); }

std::optional<int32_t> Expression::ConstantOf(Id id) const {
  return terms_[id].kind == Kind::kConstant ? std::optional(terms_[id].number) : std::nullopt;
}

std::optional<Expression::Term> Expression::FoldIntoLoad(isa::VectorOp op,
                                                         const std::vector<Id>& operands) const {
  Term load = terms_[operands[0]];
  if (load.kind != Kind::kLoad || operands.size() < 2 || !ConstantOf(operands[1])) return std::nullopt;
  isa::StreamFormat& format = load.format;
  const int32_t constant = *ConstantOf(operands[1]);
  if (op == kSub && format.zero == 0 && format.shift == 0 && std::in_range<int16_t>(constant)) {
    format.zero = constant;
    return load;
  }
  if (op == kShl && format.shift == 0) {
    format.shift = constant & 31;
    return load;
  }
  // To halve a shifted byte is exact, if the shift has lost no bits. One side of a quantized sum does so.
  const int64_t largest = (int64_t{UINT8_MAX} + std::abs(format.zero)) << format.shift;
  if (op == kRescale && constant == 1 << 30 && ConstantOf(operands[2]) == 0 && format.shift > 0 &&
      isa::SizeOf(format.element) == 1 && largest <= INT32_MAX) {
    --format.shift;
    return load;
  }
  return std::nullopt;
}

Expression::Id Expression::Apply(isa::VectorOp op, std::vector<Id> operands) {
  if ((op == kAdd || op == kMin || op == kMax) && ConstantOf(operands[0]))
    std::swap(operands[0], operands[1]);
  if (std::optional<Term> load = FoldIntoLoad(op, operands)) return Add(*std::move(load));
  return Add({.op = op, .operands = std::move(operands)});
}

Expression::Id Expression::ToFloat(Id value, DType from) {
  if (IsFloat(from)) return value;
  if (from != DType::kUint32) return Apply(kToFloat, {value});
  // Each half converts exactly, so the sum is the only rounding.
  const Id high = Apply(kToFloat, {Apply(kShr, {value, Constant(16)})});
  const Id low = Apply(kToFloat, {Apply(kAnd, {value, Constant(UINT16_MAX)})});
  return Apply(kFma, {high, Constant(std::bit_cast<int32_t>(65536.0F)), low});
}

Expression::Id Expression::Convert(Id value, DType from, DType to) {
  if (to == DType::kFloat32) return ToFloat(value, from);
  if (to == DType::kBf16) return Apply(kRoundToBf16, {ToFloat(value, from)});
  if (to == DType::kBool)
    return Apply(kXor, {Apply(IsFloat(from) ? kFeq : kEq, {value, Constant(0)}), Constant(1)});
  const auto [least, most] = IntegerRange(to);
  const bool narrow = SizeOf(to) < SizeOf(DType::kInt32);
  if (IsFloat(from)) {
    const Id whole = Apply(kToInt, {value});
    return narrow ? Apply(kMin, {Apply(kMax, {whole, Constant(least)}), Constant(most)}) : whole;
  }
  if (!narrow) return value;
  if (least == 0) return Apply(kAnd, {value, Constant(most)});
  const Id unused_bits = Constant(32 - (8 * SizeOf(to)));
  return Apply(kSra, {Apply(kShl, {value, unused_bits}), unused_bits});
}

// Puts an expression's operations in order, and gives them registers.
class Expression::Assembler {
 public:
  explicit Assembler(const Expression& expression) : expression_(expression), terms_(expression.terms_) {}

  std::optional<VectorProgram> Run(Id result, DType dtype) && {
    program_.formats.back().element = ElementOf(dtype);
    if (!IsFloat(dtype)) result = FoldIntoStore(result);
    CountUses(result);
    if (terms_[result].kind == Kind::kOperation) {
      SourceOf(result);
    } else {
      Emit(kMove, {result});
    }
    if (exhausted_ || program_.steps.size() > kMaxSteps || program_.constants.size() > kMaxConstants) {
      return std::nullopt;
    }
    return std::move(program_);
  }

 private:
  // Steps from `id` to its first operand, if it is `op` with a constant.
  std::optional<int32_t> Peel(Id& id, isa::VectorOp op, int32_t least = INT32_MIN,
                              int32_t most = INT32_MAX) const {
    const Term& term = terms_[id];
    if (term.kind != Kind::kOperation || term.op != op) return std::nullopt;
    const std::optional<int32_t> constant = expression_.ConstantOf(term.operands[1]);
    if (!constant || *constant < least || *constant > most) return std::nullopt;
    id = term.operands[0];
    return constant;
  }

  Id FoldIntoStore(Id id) {
    program_.high = Peel(id, kMin).value_or(INT32_MAX);
    program_.low = Peel(id, kMax).value_or(INT32_MIN);
    program_.formats.back().clamped = program_.low != INT32_MIN || program_.high != INT32_MAX;
    program_.formats.back().zero = Peel(id, kAdd, INT16_MIN, INT16_MAX).value_or(0);
    return id;
  }

  void CountUses(Id id) {
    if (uses_[id]++ > 0) return;
    for (const Id operand : terms_[id].operands) CountUses(operand);
  }

  // The source that names a term, which is computed first if need be.
  uint8_t SourceOf(Id id) {
    const Term& term = terms_[id];
    if (term.kind == Kind::kLoad) return isa::kSourceLoaded;
    if (term.kind == Kind::kConstant) {
      std::vector<int32_t>& constants = program_.constants;
      const size_t index = std::ranges::find(constants, term.number) - constants.begin();
      if (index == constants.size()) constants.push_back(term.number);
      return isa::kSourceConstant + index;
    }
    if (!registers_.contains(id)) registers_[id] = Emit(term.op, term.operands);
    return registers_[id];
  }

  // A stream has one format, so an input can be loaded in one way only.
  uint8_t StreamOf(const Term& load) {
    const size_t stream = load.number;
    if (stream >= VectorProgram::kOutputStream ||
        (loaded_[stream] && program_.formats[stream] != load.format)) {
      exhausted_ = true;
      return 0;
    }
    loaded_[stream] = true;
    program_.formats[stream] = load.format;
    return stream;
  }

  uint8_t Emit(isa::VectorOp op, const std::vector<Id>& operands) {
    isa::VectorStep step = {.op = op};
    const std::array sources = {&step.a, &step.b, &step.c};
    for (size_t i = 0; i < operands.size(); ++i) *sources[i] = SourceOf(operands[i]);
    std::optional<uint8_t> stream;
    std::vector<uint8_t> released;
    for (size_t i = 0; i < operands.size(); ++i) {
      const Term& term = terms_[operands[i]];
      if (term.kind == Kind::kOperation && --uses_[operands[i]] == 0) released.push_back(*sources[i]);
      if (term.kind != Kind::kLoad) continue;
      if (!stream) stream = StreamOf(term);
      if (StreamOf(term) != stream) released.push_back(*sources[i] = Emit(kMove, {operands[i]}));
    }
    for (const uint8_t number : released) busy_[number] = false;
    while (step.d + 1 < isa::kVectorRegisters && busy_[step.d]) ++step.d;
    exhausted_ = exhausted_ || busy_[step.d];
    busy_[step.d] = true;
    step.load = stream.value_or(0);
    program_.steps.push_back(step);
    return step.d;
  }

  const Expression& expression_;
  const std::vector<Term>& terms_;
  VectorProgram program_;
  std::map<Id, int> uses_;  // That are still to come.
  std::map<Id, uint8_t> registers_;
  std::bitset<isa::kVectorRegisters> busy_;
  std::bitset<VectorProgram::kOutputStream> loaded_;
  bool exhausted_ = false;
};

std::optional<VectorProgram> Expression::Assemble(Id result, DType dtype) const {
  return Assembler(*this).Run(result, dtype);
}

}  // namespace vtpu::compiler
