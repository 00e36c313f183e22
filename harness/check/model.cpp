#include "harness/check/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace svmcheck::check {
namespace {

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

std::string Frame::place() const {
  if (!file.empty()) return fmt::format("{}:{}", file_name(file), line);
  return module.empty() ? "code with no file" : fmt::format("{}+{:#x}", file_name(module), address);
}

std::string Frame::text() const { return function.empty() ? place() : fmt::format("{} ({})", function, place()); }

bool Frame::is_plumbing() const {
  constexpr std::array libraries{"libOpenCL.so", "libc.so", "libstdc++.so", "libc++.so", "libgcc_s.so", "ld-linux"};
  return module.empty() || file.starts_with("/usr/include/") || function.starts_with("std::") ||
         function.starts_with("__gnu_cxx::") || function.starts_with("cl::") ||
         std::ranges::any_of(libraries, [&](const char* name) { return file_name(module).starts_with(name); });
}

const Frame* Finding::culprit() const {
  for (const Stack* frames : {&stack, &made}) {
    const auto own = std::ranges::find_if_not(*frames, &Frame::is_plumbing);
    if (own != frames->end()) return &*own;
  }
  return nullptr;
}

std::string Suppression::text() const {
  std::string line = check;
  for (const auto& [key, glob] : conditions) line += fmt::format(" {}:{}", key, glob);
  return line;
}

bool Report::saw_a_call() const { return std::ranges::any_of(processes, &Process::called); }

std::size_t Report::errors() const { return std::ranges::count_if(findings, &Finding::is_error); }

ExitCode Report::code() const {
  if (errors() > 0) return ExitCode::regression;
  return no_verdict.empty() ? ExitCode::ok : ExitCode::no_verdict;
}

}  // namespace svmcheck::check
