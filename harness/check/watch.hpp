// Runs a program under the layer, and gathers what its processes report.
#pragma once

#include <functional>

#include "harness/check/model.hpp"

namespace svmcheck::check {

struct Request {
  std::vector<std::string> command;
  std::vector<std::string> drivers;  // --icd arguments.
  bool perturb = false;
  std::function<void()> on_start;  // Called once the program runs.
};

// Throws InputError on a system that has no layer.
void need_the_layer();

// Changes this process's environment. Throws InputError when the program cannot be started.
Report watch(const Request& request);

}  // namespace svmcheck::check
