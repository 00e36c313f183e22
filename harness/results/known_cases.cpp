#include "harness/results/known_cases.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "harness/results/process_cases.hpp"

namespace svmcheck {
namespace {

struct KnownCases {
  Catalog (*source)() = nullptr;
  Catalog catalog;
  std::unordered_map<std::string_view, const CaseInfo*> by_name;
};

KnownCases& known_cases() {
  static KnownCases known;
  return known;
}

}  // namespace

void set_catalog_source(Catalog (*source)()) { known_cases() = {source}; }

const Catalog& built_in_catalog() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  KnownCases& known = known_cases();
  if (known.source != nullptr) {
    known.catalog = std::exchange(known.source, nullptr)();
    for (const CaseInfo& info : known.catalog.cases) known.by_name.emplace(info.name, &info);
  }
  return known.catalog;
}

const CaseInfo* known_case(std::string_view name) {
  built_in_catalog();
  const auto found = known_cases().by_name.find(name);
  return found != known_cases().by_name.end() ? found->second : nullptr;
}

std::string_view description_of(const Run& run, std::string_view id) {
  for (const Descriptions* all :
       {&run.descriptions, &built_in_catalog().descriptions, &process::catalog().descriptions}) {
    if (const auto found = all->find(id); found != all->end()) return found->second;
  }
  return "";
}

Descriptions descriptions_for(const Run& run) {
  Descriptions descriptions;
  for (const Device& device : run.devices) {
    std::string_view last;
    for (const Result& result : device.results) {
      const std::string_view scenario = scenario_of(result.name);
      if (std::exchange(last, scenario) == scenario) continue;
      for (const std::string_view id : {suite_of(result.name), scenario}) {
        if (!descriptions.contains(id)) descriptions.emplace(id, description_of(run, id));
      }
    }
  }
  std::erase_if(descriptions, [](const auto& entry) { return entry.second.empty(); });
  return descriptions;
}

}  // namespace svmcheck
