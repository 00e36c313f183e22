// What failing cases have in common, and how many passing cases have the same.
#pragma once

#include <unordered_map>

#include "harness/results/causes/symptom.hpp"
#include "harness/results/evidence.hpp"

namespace svmcheck::causes {

// Features by number, ascending. A feature is a setting, a command in a manner, a kind, a requirement, or a part or
// word of a case's name.
using Features = std::vector<std::uint32_t>;

Features shared_by(const Features& some, const Features& others);
std::uint32_t feature_of(evidence::Setting setting);
std::uint32_t feature_of(std::size_t command, evidence::Manner manner);

class FeatureIndex {
 public:
  // It knows the features of `failures`, and which of the valid programs that pass on the device have each.
  FeatureIndex(const Run& run, const Device& device, const Failures& failures);

  // Those that all have. A case without evidence takes nothing from what the others' evidence shares.
  Features common_to(const Failures& failures) const;
  std::size_t passing_with(const Features& features) const;

 private:
  Features of_name(const Result& result) const;

  std::unordered_map<std::string_view, std::uint32_t> words_;
  std::size_t passing_ = 0;
  std::vector<std::vector<std::uint64_t>> holders_;  // For each feature, a bit for each passing case; empty for none.
};

}  // namespace svmcheck::causes
