#include "harness/run/drivers.hpp"

#include "harness/os/files.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/opencl_places.hpp"
#include "harness/results/model.hpp"
#include "harness/text/csv_line.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

namespace fs = std::filesystem;

using os::environment;

class LibraryList {
 public:
  explicit LibraryList(std::vector<std::string>& problems) : problems_(problems) {}

  void add(const std::string& driver) {
    std::error_code error;
    if (fs::is_directory(driver, error)) {
      add_folder(driver);
    } else if (lower_case(driver).ends_with(".icd")) {
      add_icd_file(driver);
    } else {
      add_library(!os::is_library_path(driver) && fs::exists(driver, error) ? "./" + driver : driver);
    }
  }

  // A name that is no path is for the system to search.
  void add_library(const std::string& name) {
    const bool is_path = os::is_library_path(name);
    const std::string library = is_path ? fs::absolute(name).string() : name;
    std::error_code error;
    const fs::path real = is_path ? fs::canonical(library, error) : fs::path(library);
    if (seen_.insert(error ? library : real.string()).second) libraries.push_back(library);
  }

  std::vector<std::string> libraries;

 private:
  void add_folder(const fs::path& folder) {
    std::set<fs::path> files;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      if (entry.path().extension() == ".icd") files.insert(entry.path());
    }
    if (files.empty())
      problems_.push_back(folder.string() + ": " + (error ? error.message() : "there is no .icd file in it"));
    for (const fs::path& file : files) add_icd_file(file);
  }

  void add_icd_file(const fs::path& file) {
    try {
      for (const std::string& line : text_lines(os::read_file(file, 1 << 20))) {
        if (!trimmed(line).empty()) return add_library(std::string(trimmed(line)));
      }
      problems_.push_back(file.string() + ": it names no library");
    } catch (const InputError& error) {
      problems_.emplace_back(error.what());
    }
  }

  std::vector<std::string>& problems_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<std::string> driver_libraries(const std::vector<std::string>& arguments,
                                          std::vector<std::string>& problems) {
  LibraryList list(problems);
  for (const std::string& argument : arguments) {
    if (argument.empty()) throw InputError("--icd is empty");
    list.add(argument);
  }
  if (!arguments.empty()) return list.libraries;

  for (const std::string& library : words_of(environment("OCL_ICD_FILENAMES"), os::library_list_separator()))
    list.add_library(library);
  const std::string usual =
      environment("OPENCL_VENDOR_PATH").empty() ? os::vendors_folder() : environment("OPENCL_VENDOR_PATH");
  const std::string chosen = environment("OCL_ICD_VENDORS");
  std::error_code error;
  if (chosen.ends_with(".icd") && !os::is_library_path(chosen) && fs::exists(usual + "/" + chosen, error)) {
    list.add(usual + "/" + chosen);
  } else if (!chosen.empty()) {
    list.add(chosen);
  } else {
    if (fs::exists(usual, error)) list.add(usual);
    for (const std::string& library : os::registered_drivers()) list.add_library(library);
  }
  return list.libraries;
}

bool environment_names_drivers() {
  return !(environment("OCL_ICD_FILENAMES") + environment("OCL_ICD_VENDORS") + environment("OPENCL_VENDOR_PATH"))
              .empty();
}

}  // namespace svmcheck
