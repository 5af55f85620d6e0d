#include "sw/isa/operand_file.h"

#include <algorithm>

namespace vtpu::isa {
namespace {

using Widths = std::array<std::array<uint8_t, kOperands>, kUnits>;

Widths MakeWidths() {
  Widths all = {};
  ForEachUnit([&]<typename Nest>(const Nest& nest) {
    auto& widths = all[static_cast<int>(Nest::kUnit)];
    std::fill_n(&widths[kCountOperand], Nest::kLoops, kCountBits);
    Nest::Visit(nest, [&]<typename T>(Member member, const T& value) {
      uint8_t* first = &widths[member.position];
      *first = member.bits;
      if constexpr (Array<T>) std::fill_n(first, value.size(), member.bits);
      if constexpr (Moving<T>) {
        std::fill_n(first, Nest::kLoops, member.bits);
        first[kBaseOperand] = member.bits;
      }
      if constexpr (std::same_as<T, Guard>) first[kLimitOperand] = member.bits;
    });
  });
  return all;
}

template <typename T>
void ReadField(const Member& member, const Value* operand, T& field) {
  if constexpr (Array<T>) {
    for (auto& element : field) ReadField(member, operand++, element);
  } else if constexpr (Record<T>) {
    field = T::Unpack(operand->offset);
  } else if constexpr (std::same_as<T, Value>) {
    field = *operand;
  } else {
    field = FromLowBits<T>(operand->offset, member.bits, member.is_signed);
  }
}

template <LoopNest Nest>
Nest ReadNest(const OperandFile& operands) {
  Nest nest;
  for (int loop = 0; loop < Nest::kLoops; ++loop) {
    nest.counts[loop] = LowBits(operands[kCountOperand + loop].offset, kCountBits) + 1;
  }
  Nest::Visit(nest, [&]<typename T>(Member member, T& value) {
    const Value* first = &operands[member.position];
    if constexpr (Moving<T>) {
      value.base = first[kBaseOperand];
      uint32_t travelled = 0;  // By the loops inside, when they are all at their last index.
      for (int loop = 0; loop < Nest::kLoops; ++loop) {
        if (nest.counts[loop] == 1) continue;
        const uint32_t stride = first[loop].offset + travelled;
        value.strides[loop] = static_cast<int32_t>(stride);
        travelled += stride * (nest.counts[loop] - 1);
      }
    } else {
      ReadField(member, first, value);
    }
    if constexpr (std::same_as<T, Guard>) value.limit = first[kLimitOperand];
  });
  return nest;
}

}  // namespace

int OperandBits(Unit unit, int number) {
  static const Widths widths = MakeWidths();
  return IsDefined(unit) ? widths[static_cast<int>(unit)].at(number) : 0;
}

Operation FromOperands(Unit unit, const OperandFile& operands) {
  Operation operation;
  ForEachUnit([&]<typename Nest>(const Nest&) {
    if (Nest::kUnit == unit) operation = ReadNest<Nest>(operands);
  });
  return operation;
}

}  // namespace vtpu::isa
