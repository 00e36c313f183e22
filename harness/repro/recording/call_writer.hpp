// Turns calls into statements, and keeps the names of what they make and answer.
#pragma once

#include <optional>
#include <set>

#include "harness/cl/context.hpp"
#include "harness/repro/recording/places.hpp"

namespace svmcheck::repro {

// A call on its way to the driver.
struct Written {
  Statement* statement = nullptr;
  std::string result;                // The variable that takes it.
  std::vector<std::string> outputs;  // For each parameter that the driver writes, its variable.
  bool first_use = false;            // Of memory that holds nothing yet.
};

class CallWriter {
 public:
  CallWriter(Script& script, Places& places) : script_(script), places_(places) {}

  // Names the objects that the worker made before its first case.
  void introduce(const cl::Context& context);
  Written write(const cl::Call& call);
  // Once it has returned.
  void learn(const cl::Call& call, const Written& written);

  // Empty for an object that no recorded call made.
  std::string name_of(std::uint64_t handle) const;
  // The condition that the latest answer which was `got` is `expected`; empty when no answer was.
  std::string answer_is(std::uint64_t got, std::uint64_t expected);
  // The variable that counts the runs of a log's callbacks.
  const std::string& counter_of(const void* log);
  void count_next_callback(const void* log) { next_log_ = log; }

 private:
  std::string argument(const cl::Call& call, std::size_t index, Written& written);
  std::string handle(std::uint64_t value, cl::Role role);
  std::string address(std::uint64_t value, std::size_t size, bool lent = false);
  std::string number(std::uint64_t value) const;
  std::string list(cl::Role role, std::uint64_t at, std::size_t count);
  std::string value_bytes(const cl::Call& call, std::uint64_t at);
  std::string output(const cl::Call& call, std::size_t index, std::string& variable);
  void learn_output(const cl::Call& call, std::size_t index, const std::string& variable);
  void learn_memory(const cl::Call& call, const Written& written);

  Script& script_;
  Places& places_;
  std::uint64_t largest_allocation_ = 0;
  std::size_t base_alignment_ = 0;
  std::map<std::uint64_t, std::pair<std::string, cl::Role>> handles_;
  std::map<std::uint64_t, std::size_t> pixel_sizes_;
  std::map<const void*, std::string> counters_;
  std::set<std::string> unused_;
  const void* next_log_ = nullptr;
  std::vector<std::pair<std::string, std::uint64_t>> answers_;
  std::string obstacle_;  // Met in the call that is being written.
};

}  // namespace svmcheck::repro
