#include "sw/isa/assembly/expression.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "sw/support/error.h"

namespace vtpu::isa::assembly {
namespace {

constexpr int kComparison = 1;

// Higher binds tighter, and 0 is no operator.
int Precedence(std::string_view symbol) {
  static const std::map<std::string_view, int> levels = {
      {"<", 1}, {"<=", 1}, {">", 1},  {">=", 1}, {"==", 1}, {"!=", 1}, {"|", 2}, {"^", 3},
      {"&", 4}, {"<<", 5}, {">>", 5}, {"+", 6},  {"-", 6},  {"*", 7},  {"/", 7}, {"%", 7}};
  const auto found = levels.find(symbol);
  return found == levels.end() ? 0 : found->second;
}

double ToReal(const Number& number) {
  return number.real ? *number.real : static_cast<double>(number.ToInteger());
}

template <typename T>
bool Compare(std::string_view op, T a, T b) {
  if (op == "!=") return a != b;
  return (op.starts_with('<') && a < b) || (op.starts_with('>') && a > b) || (op.ends_with('=') && a == b);
}

double ApplyToReals(std::string_view op, double a, double b) {
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "/") return a / b;
  throw InputError("{} needs integers", op);
}

// Wide enough that nothing overflows.
__int128 ApplyToIntegers(std::string_view op, __int128 a, __int128 b) {
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "&") return a & b;
  if (op == "|") return a | b;
  if (op == "^") return a ^ b;
  if (op == "<<" || op == ">>") {
    if (b < 0 || b > 63) throw InputError("a shift is by 0 to 63, not {}", static_cast<int64_t>(b));
    return op == "<<" ? a << b : a >> b;
  }
  if (b == 0) throw InputError("division by zero");
  if (op == "ceil_div") return a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
  return op == "/" ? a / b : a % b;
}

Number Apply(std::string_view op, Number a, Number b) {
  Number result;
  if (op == "+" && !a.reg) std::swap(a, b);
  if ((op == "+" || op == "-") && !a.real && !b.real) std::swap(result.reg, a.reg);
  if (a.reg || b.reg) throw InputError("a register can only have an integer added to it or taken from it");
  if (Precedence(op) == kComparison) {
    const bool holds =
        a.real || b.real ? Compare(op, ToReal(a), ToReal(b)) : Compare(op, a.integer, b.integer);
    return {holds ? 1 : 0};
  }
  if (a.real || b.real) return {.real = ApplyToReals(op, ToReal(a), ToReal(b))};
  const __int128 wide = ApplyToIntegers(op, a.integer, b.integer);
  result.integer = static_cast<int64_t>(wide);
  if (result.integer != wide) throw InputError("the result of {} does not fit in 64 bits", op);
  return result;
}

template <typename T>
T Parse(std::string_view literal, size_t prefix, auto... base) {
  T value = 0;
  const auto [end, error] = std::from_chars(literal.begin() + prefix, literal.end(), value, base...);
  if (error == std::errc::result_out_of_range) throw InputError("{} is out of range", literal);
  if (error != std::errc() || end != literal.end()) throw InputError("'{}' is not a number", literal);
  return value;
}

bool HasPrefix(std::string_view literal, std::string_view letters) {
  return literal.size() > 1 && literal[0] == '0' && letters.find(literal[1]) != std::string_view::npos;
}

Number ParseLiteral(std::string_view literal) {
  if (!HasPrefix(literal, "xX") && literal.find_first_of(".eE") != std::string_view::npos) {
    return {.real = Parse<double>(literal, 0)};
  }
  const uint64_t value = ParseUnsigned(literal);
  if (value > INT64_MAX) throw InputError("{} is out of range", literal);
  return {static_cast<int64_t>(value)};
}

}  // namespace

int64_t Number::ToInteger() const {
  if (reg) throw InputError("expected a constant, but found register r{}", *reg);
  if (real) throw InputError("expected an integer, but found the real number {}", *real);
  return integer;
}

int64_t Number::ToInteger(std::string_view what, int64_t min, int64_t max) const {
  if (ToInteger() < min || integer > max) {
    throw InputError("{} is {}, but must be from {} to {}", what, integer, min, max);
  }
  return integer;
}

float Number::ToFloat() const {
  const double wide = ToReal(*this);
  const auto narrow = static_cast<float>(wide);
  if (std::isinf(narrow) && !std::isinf(wide)) throw InputError("{} is too large for FP32", wide);
  return narrow;
}

Value Number::ToValue() const { return reg ? Value::Register(*reg, integer) : Value(ToInteger()); }
Value Number::ToBits() const { return real ? Value::Float(ToFloat()) : ToValue(); }

std::optional<int> Numbered(std::string_view name, char prefix, int count) {
  if (!name.starts_with(prefix)) return std::nullopt;
  int index = 0;
  const auto [end, error] = std::from_chars(name.begin() + 1, name.end(), index);
  if (error != std::errc() || end != name.end() || index >= count) return std::nullopt;
  return index;
}

uint64_t ParseUnsigned(std::string_view literal) {
  if (HasPrefix(literal, "xX")) return Parse<uint64_t>(literal, 2, 16);
  if (HasPrefix(literal, "bB")) return Parse<uint64_t>(literal, 2, 2);
  return Parse<uint64_t>(literal, 0, 10);
}

Expressions::Expressions(Tokens& tokens) : tokens_(tokens) {
  for (int reg = 0; reg < kScalarRegisters; ++reg) Define(fmt::format("r{}", reg), {.reg = reg});
  Define("inf", {.real = std::numeric_limits<double>::infinity()});
  Define("nan", {.real = std::numeric_limits<double>::quiet_NaN()});
}

void Expressions::Define(std::string_view name, const Number& value) {
  if (!symbols_.emplace(name, value).second) throw InputError("'{}' is already defined", name);
}

Number Expressions::Full() { return Binary(kComparison); }
Number Expressions::Arithmetic() { return Binary(kComparison + 1); }

Number Expressions::Binary(int precedence) {
  Number value = Unary();
  while (Precedence(tokens_.Peek().text) >= precedence) {
    const std::string_view op = tokens_.Take(Token::Kind::kSymbol, "an operator");
    value = Apply(op, value, Binary(Precedence(op) + 1));
  }
  return value;
}

Number Expressions::Unary() {
  constexpr int kMaxDepth = 100;
  if (++depth_ > kMaxDepth) throw InputError("an expression is nested more than {} deep", kMaxDepth);
  Number value;
  if (tokens_.Accept("-")) {
    value = Unary();
    value = value.real ? Number{.real = -*value.real} : Apply("-", {}, value);
  } else if (tokens_.Accept("~")) {
    value = {~Unary().ToInteger()};
  } else {
    value = Primary();
  }
  --depth_;
  return value;
}

Number Expressions::Primary() {
  if (tokens_.Accept("(")) {
    const Number value = Full();
    tokens_.Expect(")");
    return value;
  }
  if (tokens_.At(Token::Kind::kNumber)) return ParseLiteral(tokens_.Take(Token::Kind::kNumber, "a number"));
  const std::string_view name = tokens_.Take(Token::Kind::kName, "a value");
  if (tokens_.Accept("(")) return Call(name);
  const auto symbol = symbols_.find(name);
  if (symbol == symbols_.end()) throw InputError("'{}' is not defined above this line", name);
  return symbol->second;
}

Number Expressions::Call(std::string_view function) {
  if (function != "min" && function != "max" && function != "ceil_div") {
    throw InputError("there is no function '{}'; there are min, max and ceil_div", function);
  }
  const int64_t a = Full().ToInteger();
  tokens_.Expect(",");
  const int64_t b = Full().ToInteger();
  tokens_.Expect(")");
  if (function == "ceil_div") return Apply(function, {a}, {b});
  return {function == "min" ? std::min(a, b) : std::max(a, b)};
}

}  // namespace vtpu::isa::assembly
