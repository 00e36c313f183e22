#include "kernels/sources.hpp"

#include <map>
#include <mutex>
#include <string>

namespace svmcheck::kernels {

std::string_view embedded(std::string_view name);

std::string_view source(std::string_view file, std::string_view macro) {
  static std::mutex mutex;
  static std::map<std::string, std::string, std::less<>> programs;
  const std::lock_guard lock(mutex);
  const std::string definition = macro.empty() ? "" : "#define " + std::string(macro) + "\n";
  std::string& program = programs[definition + std::string(file)];
  if (program.empty())
    program = definition + std::string(embedded("layouts.h")) + "#line 1\n" + std::string(embedded(file));
  return program;
}

}  // namespace svmcheck::kernels
