// Reads a suppression file.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "harness/check/suppressions.hpp"
#include "harness/text/csv_line.hpp"
#include "harness/text/input_error.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::check {
namespace {

// "At=main" gives {"at", "main"}. The key is empty for a word that has none.
Suppression::Condition split_key(const std::string& word) {
  const std::size_t mark = word.find_first_of(":=");
  const std::string key =
      mark == std::string::npos || word.compare(mark, 2, "::") == 0 ? "" : lower_case(word.substr(0, mark));
  if (key != "at" && key != "in" && key != "kernel") return {"", word};
  return {key, word.substr(mark + 1)};
}

std::string spelled_as_id(std::string_view typed) {
  std::string id = lower_case(typed);
  std::ranges::replace(id, '-', '_');
  return id;
}

// The glob that a word stands for; empty when it matches no check.
std::string checks_meant_by(std::string_view typed) {
  const std::string id = spelled_as_id(typed);
  for (const std::string& glob : {id, id + "s", id.substr(0, id.size() - (id.ends_with('s') ? 1 : 0))}) {
    const auto matches = [&](const Check& check) { return glob_matches(glob, check.id); };
    if (std::ranges::any_of(checker::protocol::checks, matches)) return glob;
  }
  return "";
}

InputError no_such_check(const std::string& typed) {
  const std::string id = spelled_as_id(typed);
  std::vector<std::string_view> all;
  std::vector<std::string_view> near;
  for (const Check& check : checker::protocol::checks) {
    all.push_back(check.id);
    if (id.size() > 2 && (check.id.find(id) != std::string::npos || check.id.starts_with(id.substr(0, 5))))
      near.push_back(check.id);
  }
  return InputError{fmt::format("'{}' is no check{}\nchecks: {}", one_line(typed.substr(0, 60)),
                                near.empty() ? "" : fmt::format("; did you mean {}?", fmt::join(near, " or ")),
                                fmt::join(all, ", "))};
}

Suppression suppression_from(const std::vector<std::string>& words) {
  Suppression line{.check = checks_meant_by(words[0])};
  if (line.check.empty()) throw no_such_check(words[0]);
  for (std::size_t i = 1; i < words.size(); ++i) {
    Suppression::Condition condition = split_key(words[i]);
    if (condition.glob.empty() && i + 1 == words.size()) throw InputError(fmt::format("'{}' names nothing", words[i]));
    if (condition.glob.empty()) condition.glob = words[++i];
    if (condition.key.empty() && words.size() > 2) {
      throw InputError(fmt::format("'{}' is no condition: put at:, in: or kernel: before a name, and # before a remark",
                                   one_line(words[i].substr(0, 60))));
    }
    if (condition.key.empty()) condition.key = "in";
    line.conditions.push_back(std::move(condition));
  }
  return line;
}

class SuppressionReader {
 public:
  // Empty for a line that suppresses nothing.
  std::optional<Suppression> take(const std::string& row, const std::string& source) {
    if (lower_case(row).starts_with("sep=")) return std::nullopt;
    const std::vector<std::string> cells = split_csv_line(row).fields;
    const auto is_heading = [](const std::string& cell) { return lower_case(cell) == "check"; };
    if (!begun_ && cells.size() > 1 && std::ranges::any_of(cells, is_heading)) {
      for (const std::string& cell : cells) headings_.push_back(lower_case(cell));
      begun_ = true;
      return std::nullopt;
    }
    const std::vector<std::string> words = words_in(cells);
    if (words.empty()) return std::nullopt;
    if (!begun_ && is_title(words)) {
      titles.emplace_back(source, words[0]);
      return std::nullopt;
    }
    begun_ = true;
    return suppression_from(words);
  }

  bool begun() const { return begun_; }

  std::vector<std::pair<std::string, std::string>> titles;  // Where each stands, and its first word.

 private:
  // Under a row of headings, a column of another name holds remarks.
  std::vector<std::string> words_in(const std::vector<std::string>& cells) const {
    std::vector<std::string> words;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string heading = i < headings_.size() ? headings_[i] : "";
      const bool is_key = !split_key(heading + ":").key.empty();
      std::vector<std::string> parts =
          words_of(boost::replace_all_copy(boost::replace_all_copy(cells[i], " =", "="), " :", ":"));
      const bool has_key = !parts.empty() && !split_key(parts[0]).key.empty();
      if (is_key && !parts.empty() && !has_key) parts[0].insert(0, heading + ":");
      const bool is_place =
          heading.empty() || heading == "where" || heading == "place" || heading.starts_with("condition");
      if (heading == "check" || is_key || has_key || is_place)
        words.insert(heading == "check" ? words.begin() : words.end(), parts.begin(), parts.end());
    }
    // A list's bullet.
    if (words.size() > 1 && words[0] == "-") words.erase(words.begin());
    // The check may follow its conditions.
    const auto keyless =
        std::ranges::find_if(words, [](const std::string& word) { return split_key(word).key.empty(); });
    if (keyless != words.end() && !checks_meant_by(*keyless).empty()) std::rotate(words.begin(), keyless, keyless + 1);
    // "leak:libfoo.so", as the sanitizers have it.
    if (const std::size_t colon = words.empty() ? std::string::npos : words[0].find(':');
        colon != std::string::npos && !checks_meant_by(words[0].substr(0, colon)).empty()) {
      if (colon + 1 < words[0].size()) words.insert(words.begin() + 1, words[0].substr(colon + 1));
      words[0].erase(colon);
    }
    return words;
  }

  static bool is_title(const std::vector<std::string>& words) {
    const auto has_key = [](const std::string& word) { return !split_key(word).key.empty() && !word.ends_with(':'); };
    return checks_meant_by(words[0]).empty() && words[0].find('_') == std::string::npos &&
           std::ranges::none_of(words, has_key);
  }

  std::vector<std::string> headings_;
  bool begun_ = false;
};

}  // namespace

std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& source,
                                            std::vector<std::string>& notes) {
  const std::vector<std::string> rows = csv_rows(text);
  std::vector<Suppression> lines;
  SuppressionReader reader;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string place = fmt::format("{}:{}", source, i + 1);
    try {
      if (std::optional<Suppression> line = reader.take(rows[i], place)) lines.emplace_back(*line).source = place;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", place, error.what()));
    }
  }
  constexpr std::size_t most_titles = 5;
  for (const auto& [place, word] : reader.titles) {
    if (!reader.begun() || reader.titles.size() > most_titles)
      throw InputError(fmt::format("{}: {}", place, no_such_check(word).what()));
    notes.push_back(fmt::format("{} names no check, and is skipped as a title.", place));
  }
  return lines;
}

}  // namespace svmcheck::check
