// The files that the tests read. The folder holds a copy of each, so that it can be carried to another machine.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/ctest/setup.hpp"
#include "cli/own_cases.hpp"
#include "harness/os/files.hpp"
#include "harness/results/json.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::ctest {
namespace {

namespace fs = std::filesystem;

void copy_baseline(const fs::path& original, const fs::path& copy) {
  // What marks results as outdated lies beside them, and a copy would pass for good.
  std::error_code absent;
  load_baseline(original).incomplete.empty() ? os::write_file(copy, os::read_file(results_file(original)))
                                             : void(fs::remove(copy, absent));
}

void copy_profile(const fs::path& original, const fs::path& copy) { os::write_file(copy, os::read_file(original)); }

void copy_cases(const fs::path& original, const fs::path& copy) {
  const std::map<std::string, SequenceFile> cases = load_own_cases(original);
  fs::remove_all(copy);
  for (const auto& [name, file] : cases) os::write_file(copy / (name.substr(own_suite.size() + 1) + ".txt"), file.text);
}

}  // namespace

void locate_inputs(Setup& setup, const fs::path& home) {
  std::error_code absent;
  const bool at_home = fs::equivalent(setup.folder, home, absent);
  // What lies in the folder has come along with it.
  const auto came_along = [&](std::string& path) {
    const fs::path inside = fs::path(path).lexically_normal().lexically_relative(home.lexically_normal());
    if (inside.empty() || *inside.begin() == "..") return false;
    path = (setup.folder / inside).string();
    return true;
  };
  const auto locate = [&](std::string& path, const char* name, void (*make_copy)(const fs::path&, const fs::path&)) {
    const fs::path copy = setup.folder / "svmcheck-inputs" / name;
    if (came_along(path)) return;
    if (at_home && (fs::exists(path, absent) || !fs::exists(copy, absent))) {
      try {
        make_copy(path, copy);
      } catch (const InputError&) {
        // Whoever reads the original meets the same error, and no outdated copy may stand in for it elsewhere.
        fs::remove_all(copy, absent);
      }
      return;
    }
    if (at_home) complain(fmt::format("{} is not there, so its copy is used: {}", path, copy.string()));
    path = copy.string();
  };
  if (setup.baseline) locate(*setup.baseline, "baseline", copy_baseline);
  if (setup.profile) locate(*setup.profile, "profile", copy_profile);
  if (!setup.selection.own_cases.folder.empty()) locate(setup.selection.own_cases.folder, "cases", copy_cases);
  for (std::string& driver : setup.drivers) came_along(driver);
}

}  // namespace svmcheck::ctest
