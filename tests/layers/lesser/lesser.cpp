// The lesser device as a layer of its own. The strict layer plays one too.
#include "tests/layers/lesser/lesser.hpp"

#include <cstdio>
#include <cstdlib>

void layer::install(cl_icd_dispatch& table) {
  lesser::play(table, std::getenv("LESSER"), [](const std::string& call, const std::string& what) {
    std::fprintf(stderr, "lesser: %s %s\n", call.c_str(), what.c_str());
    std::abort();
  });
  if (lesser::is("arm_svm", cl_platform_id{})) lesser::add_arm_svm(table);
}
