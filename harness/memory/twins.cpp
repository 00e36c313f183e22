#include "harness/memory/twins.hpp"

#include <algorithm>
#include <list>

#include "harness/cl/arm_svm.hpp"

namespace svmcheck {
namespace {

template <class Predicate>
const Twin* find_twin(Predicate is_it) {
  const auto found = std::ranges::find_if(twins(), is_it);
  return found != twins().end() ? &*found : nullptr;
}

}  // namespace

std::span<const Twin> twins() {
  static std::list<std::string> texts;
  static const std::vector<Twin> all = [] {
    const auto kept = [](std::string_view first, std::string_view second) -> std::string_view {
      return texts.emplace_back(first).append(second);
    };
    std::vector<Twin> made;
    for (const Kind* original : all_kinds()) {
      if (original->claim.svm == 0) continue;
      Kind& kind = made.emplace_back(Twin{original, *original}).kind;
      kind.name = kept("arm_", original->name);
      kind.title = kept(original->title, " (Arm)");
      kind.claim.key = kept("arm_", original->claim.key);
      kind.claim.extension = cl::arm_svm::extension;
      if (kind.has(trait::svm_calls)) kind.traits &= ~trait::migrates;
    }
    return made;
  }();
  return all;
}

const Twin* twin_of(std::string_view original_name) {
  return find_twin([&](const Twin& twin) { return twin.original->name == original_name; });
}

const Twin* twin_named(std::string_view name) {
  return find_twin([&](const Twin& twin) { return twin.kind.name == name; });
}

}  // namespace svmcheck
