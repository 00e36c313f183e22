// Ways around a cause that its passing neighbours show.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck::causes {

// One part of the failing cases' names, replaced by another with which they pass.
struct Detour {
  std::string from;  // Empty where the part is the memory kind.
  std::string to;
  std::vector<const Result*> passing;
};

class Neighbours {
 public:
  explicit Neighbours(const Device& device);

  // Those that at least half of the failures can take, and with which none of them fails. The widest come first.
  std::vector<Detour> detours(const std::vector<const Result*>& failures) const;

 private:
  std::map<std::string_view, std::vector<const Result*>> by_scenario_;  // Of those that have a failure.
};

// Such as "on svm_fine or svm_atomics memory, or with 2d in place of 3d". Empty for none.
std::string in_words(const std::vector<Detour>& detours);

}  // namespace svmcheck::causes
