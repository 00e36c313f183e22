// Thousands of case names as a few hundred lines: `map.read.{buffer svm_coarse}.{first last}` stands for four.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace svmcheck {

std::vector<std::string> fold_names(const std::vector<std::string>& names);
// Takes the names' bytes off `room`. Throws InputError for unbalanced braces, and for names that do not fit.
std::vector<std::string> unfold_names(std::string_view folded, std::size_t& room);

}  // namespace svmcheck
