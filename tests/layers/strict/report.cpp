#include "tests/layers/strict/report.hpp"

#include <cstdio>
#include <cstdlib>

namespace strict {

void report(const std::string& call, const std::string& what) {
  const std::string line = "strict: " + call + " " + what + "\n";
  std::fputs(line.c_str(), stderr);
  std::fflush(stderr);
  const char* path = std::getenv("STRICT_LOG");
  if (std::FILE* log = path != nullptr ? std::fopen(path, "a") : nullptr) {
    std::fputs(line.c_str(), log);
    std::fclose(log);
  }
  std::abort();
}

}  // namespace strict
