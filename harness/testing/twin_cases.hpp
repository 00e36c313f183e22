// The cases of the kinds in harness/memory/twins.hpp: each is a case on SVM once more, with the twin's name in place
// of the original's, and with all its SVM calls made through the extension.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// Once the catalog's cases have their uses. Adds the twins' words of --uses too.
void add_twin_cases(Catalog& catalog);
// The name of the case that this one repeats; its own for any other.
std::string original_name(const CaseInfo& info);

}  // namespace svmcheck
