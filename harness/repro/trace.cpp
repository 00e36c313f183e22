#include "harness/repro/trace.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "harness/results/json.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::repro {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statement, id, form, text, feeds, lasting, returned, succeeded, expected, broken,
                                   finding, obstacle)

std::string to_line(const Statement& statement) { return json_text(statement) + "\n"; }

Trace parse_trace(std::string_view lines) {
  std::map<std::uint64_t, Statement> latest;
  for (const std::string& line : words_of(lines, "\n")) {
    const Json json = Json::parse(line, nullptr, false);
    if (json.is_object() && json.contains("id")) latest[json["id"]] = json.get<Statement>();
  }
  Trace trace;
  for (auto& [id, statement] : latest) trace.push_back(std::move(statement));
  return trace;
}

std::vector<std::string_view> variables_in(std::string_view text) {
  std::vector<std::string_view> variables;
  for (std::size_t mark = 0; (mark = text.find(variable_mark, mark)) != std::string_view::npos; ++mark) {
    const std::size_t start = text.find_last_not_of("abcdefghijklmnopqrstuvwxyz_", mark - 1) + 1;
    variables.push_back(text.substr(start, text.find_first_not_of("0123456789", mark + 1) - start));
  }
  return variables;
}

}  // namespace svmcheck::repro
