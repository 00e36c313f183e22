#include "harness/os/posix/flavour.hpp"

#include <malloc.h>

#include <fstream>

#include "harness/text/text.hpp"

namespace svmcheck::os {

std::string system_name() {
  std::ifstream release("/etc/os-release");
  for (std::string line; std::getline(release, line);) {
    const std::vector<std::string> parts = words_of(line, "=\"");
    if (parts.size() == 2 && parts[0] == "PRETTY_NAME") return parts[1];
  }
  return "";
}

void trim_heap() { malloc_trim(0); }

}  // namespace svmcheck::os
