#include "tests/layers/faulty/catalogue.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

struct Entry : Bug {
  const char* set;
};

std::vector<Entry> all_bugs() {
  std::vector<Entry> bugs;
  const auto add = [&](const char* set, const std::vector<std::span<const Bug>>& families) {
    for (const auto family : families) {
      for (const Bug& bug : family) bugs.push_back({bug, set});
    }
  };
  // Each of these has its cases in expectations.txt.
  add("known", {atomic_bugs(), buffer_object_bugs(), error_code_bugs(), exec_info_bugs(), extension_bugs(),
                image_bugs(), launch_bugs(), map_bugs(), ordering_bugs(), query_bugs(), svm_bugs(), transfer_bugs()});
  add("open", {history::staging_bugs(), history::dirty_bugs(), history::cache_bugs(), history::residency_bugs(),
               history::deferred_bugs(), history::neighbour_bugs(), history::lifetime_bugs()});
  add("held_out", history::held_out::families());
  add("held_out_2", history::held_out_2::families());
  add("held_out_3", history::held_out_3::families());
  add("held_out_4", history::held_out_4::families());
  add("held_out_5", history::held_out_5::families());
  add("held_out_6", history::held_out_6::families());
  add("held_out_7", history::held_out_7::families());
  add("held_out_8", history::held_out_8::families());
  add("held_out_9", history::held_out_9::families());
  add("held_out_10", history::held_out_10::families());
  add("held_out_11", history::held_out_11::families());
  add("held_out_12", history::held_out_12::families());
  add("control", {history::control_bugs()});
  return bugs;
}

const char* name_of(BugClass bug_class) {
  constexpr const char* names[] = {"data", "ordering", "query", "error_code"};
  return names[static_cast<int>(bug_class)];
}

// Commas separate several bugs. In one library they must not share a handler, which can be installed only once, so a
// copy of the library that is named after one of them, as BUG.so, takes that one alone.
std::vector<std::string> names_for_this_library(const char* chosen) {
  Dl_info library{};
  const bool found = dladdr(reinterpret_cast<void*>(&all_bugs), &library) != 0;
  const std::string own = found ? std::filesystem::path(library.dli_fname).stem().string() : "";
  std::vector<std::string> names;
  std::istringstream list(chosen);
  for (std::string name; std::getline(list, name, ',');) {
    if (name == own) return {name};
    names.push_back(name);
  }
  return names;
}

}  // namespace
}  // namespace faulty

void layer::install(cl_icd_dispatch& table) {
  const char* chosen = std::getenv("FAULTY_BUG");
  if (chosen == nullptr || *chosen == '\0') return;
  faulty::hooked_table = &table;
  faulty::track_contexts();
  const std::vector<faulty::Entry> bugs = faulty::all_bugs();
  for (const std::string& name : faulty::names_for_this_library(chosen)) {
    const auto bug = std::find_if(bugs.begin(), bugs.end(), [&](const faulty::Bug& each) { return name == each.name; });
    if (bug == bugs.end()) {
      // Carrying on without a bug would make a misspelt name look like a bug that nothing catches.
      std::fprintf(stderr, "faulty layer: FAULTY_BUG=%s names no bug; list_faulty_bugs prints the names\n",
                   name.c_str());
      std::_Exit(2);
    }
    bug->install();
  }
}

// Prints one set, "all" or, given null, the known and the open one. Returns the number of bugs printed.
extern "C" __attribute__((visibility("default"))) int print_faulty_bugs(const char* set) {
  int printed = 0;
  for (const faulty::Entry& bug : faulty::all_bugs()) {
    const std::string_view own = bug.set;
    if (set != nullptr ? own != set && set != std::string_view("all") : own != "known" && own != "open") continue;
    std::printf("%s\t%s\t%s\t%s\n", bug.name, faulty::name_of(bug.bug_class), bug.description, bug.set);
    ++printed;
  }
  return printed;
}
