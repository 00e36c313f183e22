// A cause in plain words.
#pragma once

#include "harness/results/causes/features.hpp"

namespace svmcheck::causes {

// Such as "A blocking write to part of a buffer returns before it has run". It tells the first failure's symptom.
std::string title_of_valid_program(Failures failures, const FeatureIndex& index);
// Such as "3 calls accept what they must refuse: unknown flag".
std::string title_of_invalid_calls(const Failures& failures);

// "a, b and c", with "and 4 more" past `most`.
std::string in_prose(const std::vector<std::string>& items, std::size_t most, std::string_view last = "and");
// With spaces for underscores and dots.
std::string as_words(std::string_view name);

}  // namespace svmcheck::causes
