// Evaluates the expressions of assembly text as it reads them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sw/isa/assembly/tokens.h"
#include "sw/isa/operand.h"

namespace vtpu::isa::assembly {

// An integer, a real number, or a scalar register plus an integer.
struct Number {
  int64_t integer = 0;
  std::optional<double> real;
  std::optional<int> reg;

  // All throw InputError for a number of another kind, or one that does not fit.
  int64_t ToInteger() const;
  int64_t ToInteger(std::string_view what, int64_t min, int64_t max) const;
  float ToFloat() const;
  Value ToValue() const;
  Value ToBits() const;  // As ToValue(), but a real number gives its FP32 bits.
};

// The index in a name such as `r3` or `v0`, if it is below `count`.
std::optional<int> Numbered(std::string_view name, char prefix, int count);

// The value of a decimal, `0x` or `0b` literal.
uint64_t ParseUnsigned(std::string_view literal);

class Expressions {
 public:
  explicit Expressions(Tokens& tokens);

  // Throws InputError if the name is taken.
  void Define(std::string_view name, const Number& value);

  Number Full();
  // Stops before a comparison, as `<` also brings a guard's limit.
  Number Arithmetic();

 private:
  Number Binary(int precedence);
  Number Unary();
  Number Primary();
  Number Call(std::string_view function);

  Tokens& tokens_;
  std::map<std::string, Number, std::less<>> symbols_;
  int depth_ = 0;
};

}  // namespace vtpu::isa::assembly
