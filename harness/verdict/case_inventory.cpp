#include "harness/verdict/case_inventory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/results/model.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

std::string alternatives(const std::set<std::string>& parts) {
  return parts.size() == 1 ? "." + *parts.begin() : fmt::format(".{{{}}}", fmt::join(parts, " "));
}

}  // namespace

std::vector<std::string> fold_names(const std::vector<std::string>& names) {
  // Scenario, then the third part of the name, then what follows it.
  std::map<std::string, std::map<std::string, std::set<std::string>>> tails;
  std::map<std::string, std::set<std::string>> leaves;
  std::set<std::string> lines;
  for (const std::string& name : names) {
    const std::string scenario(scenario_of(name));
    const std::size_t third = scenario.size() + 1;
    const std::size_t dot = name.find('.', third);
    if (third >= name.size() || name.back() == '.' || dot == third) {
      lines.insert(name);
    } else if (dot == std::string::npos) {
      leaves[scenario].insert(name.substr(third));
    } else {
      tails[scenario][name.substr(third, dot - third)].insert(name.substr(dot + 1));
    }
  }
  for (const auto& [scenario, thirds] : leaves) lines.insert(scenario + alternatives(thirds));
  for (const auto& [scenario, by_third] : tails) {
    std::map<std::set<std::string>, std::set<std::string>> alike;
    for (const auto& [third, rest] : by_third) alike[rest].insert(third);
    for (const auto& [rest, thirds] : alike) lines.insert(scenario + alternatives(thirds) + alternatives(rest));
  }
  return {lines.begin(), lines.end()};
}

std::vector<std::string> unfold_names(std::string_view folded, std::size_t& room) {
  std::vector<std::string> names{""};
  while (!folded.empty()) {
    const bool braced = folded.front() == '{';
    const std::size_t end = folded.find_first_of("{}", braced ? 1 : 0);
    if (braced != (end != std::string_view::npos && folded[end] == '}')) throw InputError("its braces do not pair up");
    const auto parts = braced ? words_of(folded.substr(1, end - 1)) : std::vector{std::string(folded.substr(0, end))};
    if (names.size() * parts.size() > 100'000) throw InputError("it lists more cases than the limit allows");
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& part : parts) {
        if (name.size() + part.size() > 256) throw InputError("a name is past the limit of 256 bytes");
        // Each step is paid for, so that a long line of single words cannot take long either.
        if (name.size() + part.size() >= room)
          throw InputError("its braces stand for more names than the limit allows for a file of this size");
        room -= longer.emplace_back(name + part).size() + 1;
      }
    }
    names = std::move(longer);
    folded.remove_prefix(std::min(braced ? end + 1 : end, folded.size()));
  }
  return names;
}

}  // namespace svmcheck
