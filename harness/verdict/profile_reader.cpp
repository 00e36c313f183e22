// Reads the words of --uses and of a profile file.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "harness/results/known_cases.hpp"
#include "harness/text/csv_line.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/profile.hpp"

namespace svmcheck {
namespace {

Profile use_words_where(const std::function<bool(const UseWord&)>& fits) {
  Profile names;
  for (const UseWord& word : built_in_catalog().use_words) {
    if (fits(word)) names.insert(word.name);
  }
  return names;
}

std::string kind_words() { return fmt::format("{}", fmt::join(use_words_where(&UseWord::is_kind), ", ")); }

// Only its letters and digits, in the singular.
std::string stem_of(std::string_view typed) {
  std::string stem = lower_case(typed);
  if (stem.starts_with("cl_mem_")) stem.erase(0, 7);
  std::erase_if(stem, [](char c) { return c == '_' || c == '-' || c == '*' || c == '.'; });
  if (stem.ends_with('s')) stem.pop_back();
  return stem;
}

Profile words_meant_by(const std::string& typed) {
  const std::string stem = stem_of(typed);
  // `svm` and `usm` stand for their families.
  const bool family = stem == "svm" || stem == "usm";
  Profile meant = use_words_where(
      [&](const UseWord& word) { return family ? word.name.starts_with(stem) : stem_of(word.name) == stem; });
  if (!meant.empty()) return meant;
  const Profile near = use_words_where([&](const UseWord& word) {
    const std::string known = stem_of(word.name);
    return stem.size() > 2 && (known.find(stem) != std::string::npos || known.starts_with(stem.substr(0, 5)));
  });
  throw InputError(fmt::format(
      "'{}' is no memory kind or feature{}\nkinds: {}; svm and usm for all of theirs\nfeatures: {}",
      one_line(typed.substr(0, 60)), near.empty() ? "" : fmt::format("; did you mean {}?", fmt::join(near, " or ")),
      kind_words(), fmt::join(use_words_where(std::not_fn(&UseWord::is_kind)), ", ")));
}

}  // namespace

Profile parse_profile(std::string_view text, const std::string& source) {
  // What a list's heading, its bullets or a spreadsheet's first line leave.
  static const std::set<std::string> fillers{"", "use", "kind", "feature", "profile", "sep"};
  const std::vector<std::string> lines = text_lines(text);
  Profile profile;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    try {
      for (const std::string& typed : words_of(lines[i].substr(0, lines[i].find('#')), " \t,;|:=+\"'[]")) {
        if (!fillers.contains(stem_of(typed)) && seen.insert(typed).second) profile.merge(words_meant_by(typed));
      }
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}{}: {}", source, source.starts_with("--") ? "" : fmt::format(":{}", i + 1), error.what()));
    }
  }
  if (profile.empty()) throw InputError(source + " names no memory kind or feature");
  return profile;
}

void need_a_kind(const Profile& profile) {
  if (use_words_where([&](const UseWord& word) { return word.is_kind && profile.contains(word.name); }).empty()) {
    throw InputError(fmt::format("{} {} no memory kind; add the ones that the application has: {}",
                                 fmt::join(profile, ", "), profile.size() == 1 ? "is" : "are", kind_words()));
  }
}

}  // namespace svmcheck
