#include "sw/isa/assembly/unit_parser.h"

#include <algorithm>

#include "sw/isa/assembly/operand_list.h"
#include "sw/isa/needed_operands.h"
#include "sw/support/error.h"

namespace vtpu::isa::assembly {
namespace {

using Times = OperandList::Times;

class UnitParser {
 public:
  UnitParser(std::string_view mnemonic, Tokens& tokens, Expressions& expressions)
      : mnemonic_(mnemonic), tokens_(tokens), expressions_(expressions), first_line_(tokens.line()) {}

  Instruction ReadSync() {
    const Sync sync = {static_cast<Unit>(ReadChoice(tokens_, kNames<Unit>))};
    ControlOperands().Read();
    return {sync, control_};
  }

  template <LoopNest Nest>
  Instruction ReadNest(Nest nest) {
    loops_ = Nest::kLoops;
    OperandList operands = ControlOperands();
    operands.Add("counts", [&] { ReadCounts(nest.counts, std::same_as<Nest, Vector>); });
    Nest::Visit(nest, [&](Member member, auto& value) { Add(operands, member, value); });
    operands.Read();
    if constexpr (std::same_as<Nest, Vector>) ReadSteps(nest);
    if (!tokens_.At(Token::Kind::kEnd)) tokens_.Unexpected("the end of the instruction");
    tokens_.Blame(first_line_);
    // The encoder would drop `biases` without `biased`, say, which is more likely a slip than meant.
    const std::vector<OperandValue> needed = NeededOperands(nest);
    Nest::Visit(nest, [&]<typename T>(Member member, const T& /*value*/) {
      const int part = std::same_as<T, Guard> ? kLimitOperand : std::same_as<T, Cursor> ? kBaseOperand : 0;
      if (!Array<T> && operands.Given(member.name))
        RequireNeeded(needed, member.name, member.position + part);
    });
    return {nest, control_};
  }

 private:
  static void RequireNeeded(const std::vector<OperandValue>& needed, std::string_view name, int number) {
    if (std::ranges::find(needed, number, &OperandValue::number) == needed.end()) {
      throw InputError("{} has no effect, as the other operands do not turn it on", name);
    }
  }

  OperandList ControlOperands() {
    OperandList operands(tokens_, expressions_, mnemonic_);
    Control::Visit(control_, [&]<typename T>(Member member, T& value) {
      if constexpr (std::same_as<T, bool>) {
        operands.AddFlag(member.name, value);
      } else {
        operands.Add(member.name, [this, member, &value] { value = ReadUnits(member.bits); });
      }
    });
    return operands;
  }

  int32_t ReadUnits(int bits) {
    int32_t units = 0;
    const auto read = [&](size_t /*index*/) { units |= 1 << ReadChoice(tokens_, kNames<Unit>, bits); };
    tokens_.Peek().text == "[" ? tokens_.List(read) : read(0);
    return units;
  }

  template <typename T>
  void Add(OperandList& operands, Member member, T& value) {
    if constexpr (std::same_as<T, bool>) {
      operands.AddFlag(member.name, value);
    } else if constexpr (std::same_as<T, decltype(Vector::formats)>) {
      for (int stream = 0; StreamFormat & format : value) {
        operands.Add(FormatName(stream++), [this, &format] { ReadFormat(format); });
      }
    } else if constexpr (!std::same_as<T, decltype(Vector::steps)>) {
      const bool required = !Moving<T> && IsRequired(member.name);
      operands.Add(
          member.name, [this, member, &value] { Read(member, value); },
          required ? Times::kOnce : Times::kOptional);
    }
  }

  // Calls `item(loop)` for each item of a list with one for each loop.
  void PerLoop(const auto& item) {
    tokens_.List([&](int loop) {
      if (loop >= loops_) throw InputError("{} has only {} loops", mnemonic_, loops_);
      item(loop);
    });
  }

  void ReadCounts(Counts& counts, bool has_steps) {
    PerLoop([&](int loop) {
      if (has_steps && loop == 1 && tokens_.Accept("steps")) return;
      counts[loop] = static_cast<int32_t>(ReadInteger("a loop's count", 1, 1 << kCountBits));
      if (loop == 1) stated_steps_ = counts[loop];
    });
  }

  int64_t ReadInteger(std::string_view what, int64_t min, int64_t max) {
    return expressions_.Arithmetic().ToInteger(what, min, max);
  }

  template <Moving T>
  void Read(Member /*member*/, T& cursor) {
    cursor.base = expressions_.Arithmetic().ToValue();
    if (tokens_.Peek().text == "[") {
      PerLoop([&](int loop) { cursor.strides[loop] = To32Bits(expressions_.Arithmetic().ToInteger()); });
    }
    if constexpr (std::same_as<T, Guard>) {
      if (tokens_.Accept("<")) cursor.limit = expressions_.Arithmetic().ToValue();
    }
  }

  void Read(Member member, Value& value) {
    const Number number = expressions_.Arithmetic();
    const bool may_be_real = member.name == "low" || member.name == "high" || member.name == "fill";
    value = may_be_real ? number.ToBits() : number.ToValue();
  }

  void Read(Member /*member*/, decltype(Vector::constants)& constants) {
    tokens_.List([&](size_t /*index*/) { AddConstant(constants, expressions_.Arithmetic().ToBits()); });
  }

  template <typename T>
  void Read(Member member, T& field) {
    if constexpr (std::is_enum_v<T>) {
      field = static_cast<T>(ReadChoice(tokens_, kNames<T>, member.max() + 1));
    } else if (member.name == "reduce") {
      tokens_.List([&](size_t /*index*/) { field |= 1 << ReadInteger("a loop's number", 0, loops_ - 1); });
    } else {
      field = static_cast<T>(ReadInteger(member.name, LeastValue(member), member.max()));
    }
  }

  void ReadFormat(StreamFormat& format) {
    tokens_.Expect("{");
    OperandList operands(tokens_, expressions_, "a stream format");
    StreamFormat::Visit(format, [&](Member member, auto& value) { Add(operands, member, value); });
    operands.Read();
    tokens_.Expect("}");
  }

  void ReadSteps(Vector& vector) {
    const int most = std::ssize(vector.steps);
    int steps = 0;
    while (tokens_.Accept("step")) {
      if (steps == most) throw InputError("a vector instruction has at most {} steps", most);
      vector.steps[steps++] = ReadStep(vector);
    }
    if (steps == 0) tokens_.Unexpected("a step");
    vector.counts[1] = stated_steps_.value_or(steps);
    if (std::min(vector.counts[1], most) != steps) {
      tokens_.Blame(first_line_);
      throw InputError("loop 1 selects the step, so its count must be {} or `steps`, not {}", steps,
                       vector.counts[1]);
    }
  }

  VectorStep ReadStep(Vector& vector) {
    if (tokens_.At(Token::Kind::kNumber)) {
      return VectorStep::Unpack(ReadInteger("a step's record", 0, INT32_MAX));
    }
    VectorStep step = {.op = static_cast<VectorOp>(ReadChoice(tokens_, kNames<VectorOp>))};
    OperandList operands(tokens_, expressions_, "a step");
    operands.Add("d", [&] { step.d = ReadRegister(); }, Times::kOnce);
    const auto times = [&](int source) {
      return source < Sources(step.op) ? Times::kOnce : Times::kOptional;
    };
    operands.Add("a", [&] { step.a = ReadSource(vector, step.op); }, times(0));
    operands.Add("b", [&] { step.b = ReadSource(vector, step.op); }, times(1));
    operands.Add("c", [&] { step.c = ReadSource(vector, step.op); }, times(2));
    VectorStep::Visit(step, [&](Member member, auto& value) {
      if (member.name != "op" && member.name.size() > 1) Add(operands, member, value);
    });
    operands.Read();
    if (step.seed && !operands.Given("c")) throw InputError("a step with seed needs c=");
    if (operands.Given("store") && !operands.Given("when")) step.when = StoreWhen::kAlways;
    return step;
  }

  std::optional<int> AcceptNumbered(char prefix, int count) {
    const std::optional<int> index = Numbered(tokens_.Peek().text, prefix, count);
    if (index) tokens_.Take(Token::Kind::kName, "a name");
    return index;
  }

  int ReadRegister() {
    if (const auto index = AcceptNumbered('v', kVectorRegisters)) return *index;
    tokens_.Unexpected(fmt::format("a vector register, v0 to v{}", kVectorRegisters - 1));
  }

  int ReadSource(Vector& vector, VectorOp op) {
    if (tokens_.Accept("in")) return kSourceLoaded;
    if (const auto index = AcceptNumbered('v', kVectorRegisters)) return *index;
    if (const auto index = AcceptNumbered('k', std::ssize(vector.constants))) {
      if (*index >= constants_) throw InputError("constants= does not give k{}", *index);
      return kSourceConstant + *index;
    }
    const Number number = expressions_.Arithmetic();
    if (TakesFloats(op) && !number.real && !number.reg && number.integer != 0) {
      throw InputError("{0} takes FP32 numbers: write {1}.0, or put bits in constants=", Name(op),
                       number.integer);
    }
    const Value value = number.ToBits();
    const auto known = std::span(vector.constants).first(constants_);
    const auto index = static_cast<int>(std::ranges::find(known, value) - known.begin());
    if (index == constants_) AddConstant(vector.constants, value);
    return kSourceConstant + index;
  }

  void AddConstant(std::span<Value> constants, Value value) {
    if (constants_ == std::ssize(constants)) {
      throw InputError("a vector instruction has at most {} constants", constants.size());
    }
    constants[constants_++] = value;
  }

  std::string_view mnemonic_;
  Tokens& tokens_;
  Expressions& expressions_;
  int first_line_;
  Control control_;
  int loops_ = 0;
  int constants_ = 0;
  std::optional<int> stated_steps_;
};

}  // namespace

std::optional<Instruction> ReadUnitInstruction(std::string_view mnemonic, Tokens& tokens,
                                               Expressions& expressions) {
  UnitParser parser(mnemonic, tokens, expressions);
  if (mnemonic == Name(Opcode::kSync)) return parser.ReadSync();
  std::optional<Instruction> instruction;
  ForEachUnit([&]<typename Nest>(const Nest& nest) {
    if (mnemonic == Name(Nest::kUnit)) instruction = parser.ReadNest(nest);
  });
  return instruction;
}

}  // namespace vtpu::isa::assembly
