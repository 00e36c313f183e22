// What a person reads in a terminal or a CI log.
#pragma once

#include <cstdio>

#include "harness/verdict/gate.hpp"

namespace svmcheck {

// Colours for a terminal, unless NO_COLOR is set.
class Palette {
 public:
  explicit Palette(std::FILE* stream = nullptr);

  std::string bad(std::string_view text) const { return paint("1;31", text); }
  std::string good(std::string_view text) const { return paint("32", text); }
  std::string doubtful(std::string_view text) const { return paint("33", text); }
  std::string faint(std::string_view text) const { return paint("2", text); }

 private:
  std::string paint(const char* code, std::string_view text) const;

  bool enabled_;
};

bool is_terminal(std::FILE* stream);

// The headline, then a line for each cause and each other change.
std::string verdict_text(const Run& run, const Verdict& verdict, const Palette& palette);
// One case in full for each cause that stops the gate, valid programs first.
std::string failures_text(const Run& run, const Verdict& verdict, const Palette& palette);
// Suites by devices.
std::string matrix_text(const Run& run, const Palette& palette);
std::string device_text(const Device& device, std::size_t index);

}  // namespace svmcheck
