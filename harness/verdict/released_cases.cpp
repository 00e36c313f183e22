#include "harness/verdict/released_cases.hpp"

#include <cstdint>
#include <unordered_set>

#include "harness/text/text.hpp"
#include "harness/verdict/case_inventory.hpp"

namespace svmcheck {

namespace released {
std::string_view embedded(std::string_view name);
}

bool first_release_had(const std::string& case_name) {
  static const std::unordered_set<std::string> names = [] {
    std::unordered_set<std::string> all;
    std::size_t room = SIZE_MAX;
    for (const std::string& line : words_of(released::embedded("cases-0.1.0.txt"), "\n")) {
      for (std::string& name : unfold_names(line, room)) all.insert(std::move(name));
    }
    return all;
  }();
  return names.contains(case_name);
}

}  // namespace svmcheck
