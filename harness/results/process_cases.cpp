#include "harness/results/process_cases.hpp"

#include <algorithm>

namespace svmcheck::process {

bool is_case(std::string_view name) { return suite_of(name) == suite_of(start); }

bool is_id(std::string_view name) { return std::ranges::count(catalog().cases, name, &CaseInfo::name) > 0; }

const Catalog& catalog() {
  const auto rule = [](const char* id, const char* text) {
    return std::pair(std::string(id),
                     Requirement{id, text, "OpenCL API, \"Contexts\"",
                                 "https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#_contexts",
                                 "1.0", FaultClass::error_code});
  };
  static const Catalog cases{
      {{start, start}, {end, end}, {end_after_invalid_calls, end}, {exit, exit}},
      {rule(start, "Loading a driver, listing its devices and making a context neither end nor hang the process."),
       rule(end, "Once its commands have finished, a program can go on, and can release its programs and context."),
       rule(exit, "A program that has released its context can exit.")},
      {{"process", "Crashes and hangs of the driver outside any case: at start-up, between cases and at exit."},
       {start, "The driver crashes or hangs as it is loaded, or as the first context is made."},
       {end, "The driver crashes or hangs after a case has ended, or as the context is released."},
       {exit, "The driver crashes or hangs as the program exits."}}};
  return cases;
}

void add_death(Run& run, Device& device, const Result& death) {
  run.requirements.insert(*catalog().requirements.find(death.requirement));
  if (std::ranges::count(device.results, death.name, &Result::name) == 0) device.results.push_back(death);
}

std::vector<Result> survivals(const Device& device) {
  std::vector<Result> passes;
  for (const CaseInfo& info : catalog().cases) {
    if (std::ranges::count(device.results, info.name, &Result::name) == 0)
      passes.push_back({.name = info.name, .status = Status::pass, .requirement = info.requirement});
  }
  return passes;
}

}  // namespace svmcheck::process
