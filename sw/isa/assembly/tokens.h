// Splits assembly text into tokens and statements.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vtpu::isa::assembly {

struct Token {
  // A directive is a name that starts with a dot. kEnd follows each statement.
  enum class Kind : uint8_t { kName, kNumber, kString, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  std::string_view text;  // As written: a string keeps its quotes.
  int line = 1;
};

// Errors here and in the parsers are InputErrors without a place: line() has it.
class Tokens {
 public:
  // `text` must outlive the tokens.
  void Scan(std::string_view text);

  bool done() const { return next_ >= tokens_.size(); }
  int line() const { return line_; }
  void Blame(int line) { line_ = line; }

  const Token& Peek(size_t ahead = 0) const;
  bool At(Token::Kind kind) const { return Peek().kind == kind; }

  // `what` describes the token for the error if it is of another kind.
  std::string_view Take(Token::Kind kind, std::string_view what);
  std::string TakeString();
  bool Accept(std::string_view text);
  void Expect(std::string_view text);
  [[noreturn]] void Unexpected(std::string_view expected);

  // Calls `item(index)` for each item of `[a, b, ...]`.
  void List(const auto& item) {
    Expect("[");
    for (size_t index = 0; !Accept("]"); ++index) {
      item(index);
      if (!Accept(",") && Peek().text != "]") Unexpected("',' or ']'");
    }
  }

 private:
  void ScanLine(std::string_view line);

  std::vector<Token> tokens_;
  size_t next_ = 0;
  int line_ = 1;
  int open_brackets_ = 0;
};

// The reverse of TakeString().
std::string Quoted(std::string_view text);

// Two digits give a byte.
std::string FromHex(std::string_view digits);

}  // namespace vtpu::isa::assembly
