#include "sw/isa/assembly/tokens.h"

#include <algorithm>
#include <charconv>

#include "sw/support/error.h"
#include "sw/support/printable.h"

namespace vtpu::isa::assembly {
namespace {

using Kind = Token::Kind;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool IsControl(char c) { return static_cast<uint8_t>(c) < ' ' || c == '\x7f'; }

// Takes in all that could belong to a name or a number, so that `12ab` is one bad number.
size_t WordLength(std::string_view rest) {
  const bool decimal = IsDigit(rest[0]) && !rest.starts_with("0x") && !rest.starts_with("0X");
  size_t length = 1;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    const bool exponent_sign = (c == '+' || c == '-') && (rest[length - 1] == 'e' || rest[length - 1] == 'E');
    if (!IsLetter(c) && !IsDigit(c) && !(decimal && (c == '.' || exponent_sign))) break;
  }
  return length;
}

size_t StringLength(std::string_view rest) {
  for (size_t i = 1; i < rest.size(); i += rest[i] == '\\' ? 2 : 1) {
    if (rest[i] == '"') return i + 1;
  }
  throw InputError("a string has no closing quote");
}

Token FirstToken(std::string_view rest) {
  const char c = rest[0];
  if (IsDigit(c)) return {Kind::kNumber, rest.substr(0, WordLength(rest))};
  if (IsLetter(c) || (c == '.' && rest.size() > 1 && IsLetter(rest[1]))) {
    return {Kind::kName, rest.substr(0, WordLength(rest))};
  }
  if (c == '"') return {Kind::kString, rest.substr(0, StringLength(rest))};
  for (const std::string_view symbol : {"<<", ">>", "<=", ">=", "==", "!="}) {
    if (rest.starts_with(symbol)) return {Kind::kSymbol, symbol};
  }
  if (std::string_view("+-*/%&|^~<>=,:()[]{}").find(c) != std::string_view::npos) {
    return {Kind::kSymbol, rest.substr(0, 1)};
  }
  if (IsControl(c) || static_cast<uint8_t>(c) > '\x7f') {
    throw InputError("unexpected byte {:#04x}; only comments and strings may hold more than printable ASCII",
                     static_cast<uint8_t>(c));
  }
  throw InputError("unexpected '{}'{}", c, c == ';' ? "; comments start with #" : "");
}

bool ContinuesStatement(const std::vector<Token>& line) {
  const std::string_view second = line.size() > 1 ? line[1].text : "";
  return second == "=" || (line[0].text == "step" && second != ":");
}

}  // namespace

void Tokens::Scan(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) throw InputError("this is not UTF-8 text: it has NUL bytes");
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (; !text.empty(); ++line_) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    ScanLine(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
  line_ = 1;
  tokens_.push_back({Kind::kEnd, "", tokens_.empty() ? 1 : tokens_.back().line});
}

void Tokens::ScanLine(std::string_view line) {
  std::vector<Token> found;
  for (size_t at = 0; (at = line.find_first_not_of(" \t\f", at)) < line.size() && line[at] != '#';) {
    found.push_back(FirstToken(line.substr(at)));
    found.back().line = line_;
    at += found.back().text.size();
  }
  if (found.empty()) return;
  if (!tokens_.empty() && open_brackets_ == 0 && !ContinuesStatement(found)) {
    tokens_.push_back({Kind::kEnd, "", tokens_.back().line});
  }
  for (const Token& token : found) {
    if (token.text == "(" || token.text == "[" || token.text == "{") ++open_brackets_;
    if (token.text == ")" || token.text == "]" || token.text == "}") --open_brackets_;
    tokens_.push_back(token);
  }
}

const Token& Tokens::Peek(size_t ahead) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

std::string_view Tokens::Take(Kind kind, std::string_view what) {
  if (!At(kind)) Unexpected(what);
  const Token& token = Peek();
  line_ = token.line;
  ++next_;
  return token.text;
}

std::string Tokens::TakeString() {
  const std::string_view quoted = Take(Kind::kString, "a string in double quotes");
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\') {
      text += quoted[i];
    } else if (const char escaped = quoted[++i]; escaped == '\\' || escaped == '"') {
      text += escaped;
    } else if (escaped == 'x') {
      text += FromHex(quoted.substr(i + 1, 2));
      i += 2;
    } else {
      throw InputError(R"(a backslash in a string must start \\, \" or \xNN)");
    }
  }
  return text;
}

bool Tokens::Accept(std::string_view text) {
  if (Peek().text != text) return false;
  Take(Peek().kind, text);
  return true;
}

void Tokens::Expect(std::string_view text) {
  if (!Accept(text)) Unexpected(fmt::format("'{}'", text));
}

void Tokens::Unexpected(std::string_view expected) {
  line_ = Peek().line;
  if (At(Kind::kEnd)) throw InputError("expected {}, but the line ends", expected);
  throw InputError("expected {}, but found '{}'", expected, Peek().text);
}

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return Printable(quoted) + '"';
}

std::string FromHex(std::string_view digits) {
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    const std::string_view pair = digits.substr(i, 2);
    uint8_t byte = 0;
    if (pair.size() != 2 || std::from_chars(pair.begin(), pair.end(), byte, 16).ptr != pair.end()) {
      throw InputError("'{}' is not two hexadecimal digits", pair);
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace vtpu::isa::assembly
