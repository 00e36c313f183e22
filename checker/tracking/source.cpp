#include "checker/tracking/source.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

namespace checker {
namespace {

using Token = std::string_view;
using Tokens = std::span<const Token>;

bool is_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool is_any(Token token, std::initializer_list<Token> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

bool has_any(Tokens tokens, std::initializer_list<Token> choices) {
  return std::ranges::any_of(tokens, [&](Token token) { return is_any(token, choices); });
}

// Up to and with the first `end` that no backslash goes before.
size_t length_to(std::string_view text, char end) {
  size_t at = 1;
  while (at < text.size() && text[at] != end) at += text[at] != '\\' ? 1 : text.substr(at + 1, 2) == "\r\n" ? 3 : 2;
  return std::min(at + 1, text.size());
}

size_t token_length(std::string_view text) {
  if (is_letter(text[0])) return std::ranges::find_if_not(text, is_letter) - text.begin();
  if (text.starts_with("//") || text[0] == '#') return length_to(text, '\n');
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text[0] == '"' || text[0] == '\'') return length_to(text, text[0]);
  if (is_any(text.substr(0, 3), {"<<=", ">>="})) return 3;
  if (text.size() > 1 && text[1] == '=' && Token("+-*/%&|^=!<>").find(text[0]) != Token::npos) return 2;
  return is_any(text.substr(0, 2), {"++", "--", "->", "&&"}) ? 2 : 1;
}

// A directive of the preprocessor is one token.
std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    const bool blank = std::isspace(static_cast<unsigned char>(text[0])) != 0;
    const Token token = text.substr(0, blank ? 1 : token_length(text));
    if (!blank && !token.starts_with("//") && !token.starts_with("/*")) tokens.push_back(token);
    text.remove_prefix(token.size());
  }
  return tokens;
}

Token token_at(Tokens tokens, size_t at) { return at < tokens.size() ? tokens[at] : ""; }

// The place of the bracket that closes the one at `open`, or the end.
size_t closing(Tokens tokens, size_t open) {
  int depth = 0;
  for (size_t at = open; at < tokens.size(); ++at) {
    if (tokens[at].size() != 1) continue;
    depth += is_any(tokens[at], {"(", "[", "{"}) ? 1 : is_any(tokens[at], {")", "]", "}"}) ? -1 : 0;
    if (depth <= 0) return at;
  }
  return tokens.size();
}

Tokens inside(Tokens tokens, size_t open) {
  return open < tokens.size() ? tokens.subspan(open + 1, std::max(closing(tokens, open), open + 1) - open - 1)
                              : Tokens();
}

// The place of the last token of the statement that starts at `at`.
size_t statement_end(Tokens tokens, size_t at) {
  for (; at < tokens.size() && tokens[at] != ";"; ++at) {
    if (tokens[at] == "{") return closing(tokens, at);
    if (tokens[at] == "(") at = closing(tokens, at);
  }
  return at;
}

bool assigns(Token token) {
  return is_any(token, {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"});
}

bool is_global_id(Tokens tokens) {
  return std::ranges::equal(tokens, std::initializer_list<Token>{"get_global_id", "(", "0", ")"});
}

class Body {
 public:
  explicit Body(Tokens tokens) : tokens_(tokens), optional_(tokens.size()) {
    find_indices();
    find_optional_parts();
  }

  void describe(Token name, Parameter& parameter) const {
    bool stored = false;
    parameter.only_stored_to = parameter.by_global_id = true;
    parameter.guarded = has_any(tokens_, {"if", "?", "switch", "while", "for"});
    size_t mentions = 0;
    for (size_t at = 0; at < tokens_.size(); ++at) {
      if (tokens_[at] != name || is_any(token_at(tokens_, at - 1), {".", "->"})) continue;
      ++mentions;
      const Token store = store_at(at);
      stored = stored || (!store.empty() && !optional_[at]);
      parameter.only_stored_to = parameter.only_stored_to && store == "=";
      const Tokens index = token_at(tokens_, at + 1) == "[" ? inside(tokens_, at + 1) : Tokens();
      const bool at_first = token_at(tokens_, at - 1) == "*" || (index.size() == 1 && index[0] == "0");
      parameter.stores_first = parameter.stores_first || (at_first && !store.empty() && !optional_[at]);
      parameter.by_global_id = parameter.by_global_id && token_at(tokens_, at - 1) != "&" &&
                               (is_global_id(index) || (index.size() == 1 && global_ids_.contains(index[0])));
    }
    if (mentions == 0) parameter.used = parameter.only_stored_to = parameter.by_global_id = false;
    if (stored && parameter.writes == Writes::maybe) parameter.writes = Writes::surely;
  }

 private:
  bool depends_on_work_item(Tokens tokens) const {
    return std::ranges::any_of(tokens, [&](Token token) {
      return indices_.contains(token) || is_any(token, {"get_global_id", "get_local_id", "get_group_id"});
    });
  }

  void find_indices() {
    std::set<Token> assigned;
    for (size_t at = 1; at + 1 < tokens_.size(); ++at) {
      if (!assigns(tokens_[at])) continue;
      const Token name = tokens_[is_letter(tokens_[at - 1][0]) || tokens_[at].back() == '=' ? at - 1 : at + 1];
      size_t end = at + 1;
      while (end < tokens_.size() && !is_any(tokens_[end], {";", ","})) ++end;
      const Tokens value = tokens_.subspan(at + 1, end - at - 1);
      if (is_letter(name[0]) && depends_on_work_item(value) && !has_any(value, {"["})) indices_.insert(name);
      if (assigned.insert(name).second && is_global_id(value)) {
        global_ids_.insert(name);
      } else {
        global_ids_.erase(name);
      }
    }
  }

  // A test of the work-item's index is taken to hold for some. Any other might hold for none.
  void find_optional_parts() {
    const auto mark = [&](size_t from, size_t last) {
      std::fill(optional_.begin() + from, optional_.begin() + std::min(last + 1, tokens_.size()), true);
    };
    for (size_t at = 0; at < tokens_.size(); ++at) {
      const Token token = tokens_[at];
      if (optional_[at] && token != "if") continue;
      if (token[0] == '#' && token.find("if") < 4) return mark(at, tokens_.size());
      if (!is_any(token, {"if", "else", "switch"})) continue;
      const Tokens condition = token == "if" ? inside(tokens_, at + 1) : Tokens();
      if (depends_on_work_item(condition) && !has_any(condition, {"["})) continue;
      const size_t last = std::min(statement_end(tokens_, at), tokens_.size() - 1);
      if (has_any(tokens_.subspan(at, last + 1 - at), {"return"})) return mark(at, tokens_.size());
      mark(at, last);
    }
  }

  Token callee_around(size_t at) const {
    for (int depth = 1; depth > 0 && at > 0;) {
      --at;
      depth += tokens_[at] == ")" ? 1 : tokens_[at] == "(" ? -1 : 0;
    }
    return token_at(tokens_, at - 1);
  }

  // The operator with which the pointer at `at` is stored through, if it is.
  Token store_at(size_t at) const {
    const Token before = token_at(tokens_, at - 1);
    const Token outer = token_at(tokens_, at - 2);
    if (before == "(" && outer.starts_with("write_image")) return "=";
    const Token callee = before == "(" ? outer : before == "&" && outer == "(" ? token_at(tokens_, at - 3) : "";
    if (callee.starts_with("atom") && !callee.starts_with("atomic_load")) return "+=";
    if (before == "," && token_at(tokens_, at + 1) == ")" && callee_around(at).starts_with("vstore")) return "=";
    if (before == "*" && is_any(outer, {"", ";", "{", "}", ")"}) && assigns(token_at(tokens_, at + 1)))
      return tokens_[at + 1];
    if (before == "*") return "";
    size_t next = at + 1;
    if (!is_any(token_at(tokens_, next), {"[", "->"})) return "";
    next = tokens_[next] == "[" ? closing(tokens_, next) + 1 : next + 2;
    while (token_at(tokens_, next) == ".") next += 2;
    // What lies behind a second index or arrow may be another allocation.
    if (is_any(token_at(tokens_, next), {"[", "->"})) return "";
    return assigns(token_at(tokens_, next)) ? tokens_[next] : is_any(before, {"++", "--"}) ? before : "";
  }

  Tokens tokens_;
  std::vector<bool> optional_;
  std::set<Token> indices_;     // variables that follow from the work-item's number
  std::set<Token> global_ids_;  // those that are get_global_id(0) and stay so
};

Parameter read_parameter(Tokens tokens, const Body& body) {
  Parameter parameter;
  if (tokens.empty()) return parameter;
  const Tokens pointee = tokens.first(std::ranges::find(tokens, "*") - tokens.begin());
  if (std::ranges::count(tokens, "*") == 1) {
    const auto type = std::ranges::find_if(pointee, [](Token token) { return size_of_type(token) != 0; });
    if (type != pointee.end() && !has_any(pointee, {"(", "struct"})) parameter.type = *type;
    if (has_any(pointee, {"const", "constant", "__constant"})) parameter.writes = Writes::no;
  }
  if (has_any(tokens, {"read_only", "__read_only"})) parameter.writes = Writes::no;
  if (tokens.size() > 1 && is_letter(tokens.back()[0])) body.describe(tokens.back(), parameter);
  return parameter;
}

Signature read_signature(Tokens list, Tokens statements) {
  Signature signature;
  if (std::ranges::any_of(list, [](Token token) { return token[0] == '#'; })) return signature;
  signature.has_atomics = std::ranges::any_of(statements, [](Token token) { return token.starts_with("atom"); });
  const Body body(statements);
  for (size_t first = 0, at = 0; at <= list.size(); ++at) {
    if (token_at(list, at) == "(") at = closing(list, at);
    if (at < list.size() && list[at] != ",") continue;
    signature.parameters.push_back(read_parameter(list.subspan(first, at - first), body));
    first = at + 1;
  }
  return signature;
}

}  // namespace

size_t size_of_type(std::string_view type) {
  static constexpr std::pair<Token, size_t> scalars[] = {{"char", 1},  {"short", 2}, {"half", 2},  {"int", 4},
                                                         {"float", 4}, {"long", 8},  {"double", 8}};
  static constexpr std::pair<Token, size_t> widths[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};
  if (type.starts_with('u')) type.remove_prefix(1);
  for (const auto& [scalar, size] : scalars) {
    for (const auto& [suffix, width] : widths) {
      if (type.starts_with(scalar) && type.substr(scalar.size()) == suffix) return size * width;
    }
  }
  return 0;
}

std::map<std::string, Signature> read_signatures(std::string_view source) {
  const std::vector<Token> tokens = tokens_of(source);
  std::map<std::string, Signature> signatures;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!is_any(tokens[at], {"kernel", "__kernel"})) continue;
    while (at < tokens.size() && !is_any(tokens[at], {"{", ";"}))
      at = tokens[at] == "(" ? closing(tokens, at) + 1 : at + 1;
    if (token_at(tokens, at) != "{" || tokens[at - 1] != ")") continue;
    size_t open = at - 1;
    for (int depth = 1; depth > 0 && open > 1;) {
      --open;
      depth += tokens[open] == ")" ? 1 : tokens[open] == "(" ? -1 : 0;
    }
    const auto [place, is_new] = signatures.try_emplace(std::string(tokens[open - 1]));
    const Tokens statements = inside(tokens, at);
    // Branches of the preprocessor can leave braces that do not match.
    const bool sound = is_new && !has_any(statements, {"kernel", "__kernel"});
    place->second = sound ? read_signature(inside(tokens, open), statements) : Signature();
  }
  return signatures;
}

}  // namespace checker
