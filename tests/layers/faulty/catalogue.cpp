#include "tests/layers/faulty/catalogue.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

std::vector<Bug> all_bugs() {
  std::vector<Bug> bugs;
  for (const auto family : {atomic_bugs(), buffer_object_bugs(), error_code_bugs(), exec_info_bugs(), extension_bugs(),
                            launch_bugs(), map_bugs(), ordering_bugs(), query_bugs(), svm_bugs(), transfer_bugs()}) {
    bugs.insert(bugs.end(), family.begin(), family.end());
  }
  return bugs;
}

const char* name_of(BugClass bug_class) {
  constexpr const char* names[] = {"data", "ordering", "query", "error_code"};
  return names[static_cast<int>(bug_class)];
}

}  // namespace
}  // namespace faulty

void layer::install(cl_icd_dispatch& table) {
  const char* chosen = std::getenv("FAULTY_BUG");
  if (chosen == nullptr || *chosen == '\0') return;
  faulty::hooked_table = &table;
  faulty::track_contexts();
  for (const faulty::Bug& bug : faulty::all_bugs()) {
    if (std::string_view(bug.name) == chosen) return bug.install();
  }
  // Carrying on without a bug would make a misspelt name look like a bug that nothing catches.
  std::fprintf(stderr, "faulty layer: FAULTY_BUG=%s names no bug; list_faulty_bugs prints the names\n", chosen);
  std::_Exit(2);
}

extern "C" __attribute__((visibility("default"))) void print_faulty_bugs() {
  for (const faulty::Bug& bug : faulty::all_bugs()) {
    std::printf("%s\t%s\t%s\n", bug.name, faulty::name_of(bug.bug_class), bug.description);
  }
}
