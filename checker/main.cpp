// The shipped layer takes its settings from the environment.
#include <cstdlib>

#include "checker/checker.hpp"
#include "checker/entry/layer.hpp"

void layer::install(cl_icd_dispatch& table) {
  const char* const perturb = std::getenv(checker::protocol::perturb_variable);
  checker::install(table, perturb != nullptr && std::string_view(perturb) == "1", nullptr);
}
