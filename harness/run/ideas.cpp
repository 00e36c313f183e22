#include "harness/run/ideas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/results/causes/symptom.hpp"
#include "harness/results/causes/titles.hpp"
#include "harness/run/probes.hpp"

namespace svmcheck {
namespace {

using causes::How;
using protocol::Remedy;

// The probe that makes the same change, for the ideas that are not tried unless it has mended a case.
std::optional<evidence::Probe> probe_for(Idea idea) {
  using enum evidence::Probe;
  for (const evidence::Probe probe : {plain_flags, fresh_kernels, padding, keep_objects}) {
    if (remedy_of(probe).change == idea.change) return probe;
  }
  return std::nullopt;
}

bool may_help_to_wait(Idea idea, const causes::Symptom& symptom, const evidence::Record& seen) {
  // Waiting changes what a driver refuses or answers only where commands were held back.
  const bool about_state = symptom.how == How::refused || symptom.how == How::wrong_answer;
  if (about_state && !seen.has(evidence::Setting::user_event)) return false;
  if (!idea.at_blamed_call) return true;
  if (idea.change == Remedy::Change::finish_before) return !symptom.call.empty() && symptom.call != "clFinish";
  const std::optional<std::size_t> command = evidence::command_index(symptom.call);
  // A call that dies has no afterwards.
  if (idea.change == Remedy::Change::finish_after) return command && symptom.how != How::crash;
  return command && (seen.manners.at(*command) & bit(evidence::Manner::blocking)) != 0;
}

bool may_help(Idea idea, const Result& failure) {
  using enum Remedy::Change;
  if (const auto probe = probe_for(idea)) return suits(*probe, failure);
  const causes::Symptom symptom = causes::symptom_of(failure);
  const auto seen = evidence::Record::parse(failure.evidence);
  const bool is_of_data = causes::harm_of(symptom.how) == How::wrong_data;
  switch (idea.change) {
    case indirect_access:
      return seen.has(evidence::Setting::usm_list);
    case in_order:
      return seen.has(evidence::Setting::out_of_order);
    case no_migration:
      return seen.has_command_of("migrate");
    case waits_apart:
      return is_of_data && seen.has(evidence::Manner::waits);
    case relay_fills:
      return is_of_data && seen.has_command_of("fill");
    case relay_copies:
      return is_of_data && seen.has_command_of("copy");
    case relay_writes:
    case relay_reads:
    case pieces:
      return is_of_data;
    default:
      return may_help_to_wait(idea, symptom, seen);
  }
}

}  // namespace

std::vector<Idea> first_ideas(const std::vector<const Result*>& failures) {
  using enum Remedy::Change;
  std::vector<Idea> ideas{{indirect_access},    {plain_flags}, {finish_after, true}, {finish_before, true},
                          {non_blocking, true}, {in_order},    {fresh_kernels},      {padding},
                          {keep_objects},       {finish_after}};
  std::erase_if(ideas, [&](Idea idea) {
    const std::optional<evidence::Probe> probe = probe_for(idea);
    return probe && std::ranges::none_of(failures, [&](const Result* each) {
             return evidence::responses_in(each->evidence).at(static_cast<std::size_t>(*probe)) ==
                    evidence::Response::passes;
           });
  });
  return ideas;
}

std::vector<Idea> last_resorts() {
  using enum Remedy::Change;
  return {{no_migration}, {waits_apart}, {relay_fills}, {relay_writes}, {relay_reads}, {relay_copies}, {pieces}};
}

std::optional<Remedy> remedy_for(Idea idea, const Result& failure) {
  if (!may_help(idea, failure)) return std::nullopt;
  if (idea.change == Remedy::Change::indirect_access) return Remedy{idea.change, "clSetKernelExecInfo"};
  return Remedy{idea.change, idea.at_blamed_call ? causes::symptom_of(failure).call : ""};
}

std::string advice_of(Idea idea, const std::set<std::string>& calls) {
  using enum Remedy::Change;
  const std::string where =
      idea.at_blamed_call ? causes::in_prose({calls.begin(), calls.end()}, calls.size()) : "every command";
  switch (idea.change) {
    case finish_after:
      return "Call clFinish after " + where;
    case finish_before:
      return "Call clFinish on every queue before " + where;
    case non_blocking:
      return "Make " + where + " non-blocking, and call clFinish after it";
    case in_order:
      return "Use in-order queues";
    case plain_flags:
      return "Give memory no access flags, and map with CL_MAP_WRITE in place of CL_MAP_WRITE_INVALIDATE_REGION";
    case fresh_kernels:
      return "Make a new kernel object with clCreateKernel for each launch";
    case padding:
      return fmt::format("Make each allocation {} KiB larger than it need be", protocol::padding_bytes / 1024);
    case keep_objects:
      return "Keep all memory, kernels and queues until the program has no more use for OpenCL";
    case no_migration:
      return "Leave out the migrations, with a marker in place of one that has an event or a wait list";
    case waits_apart:
      return "In place of a wait list, enqueue a barrier for each of its events before the command";
    case relay_fills:
      return "In place of a fill, write the bytes to spare device memory, and copy them from there";
    case relay_writes:
      return "Write from the host to spare device memory, and copy the bytes from there to their place";
    case relay_reads:
      return "Copy bytes to spare device memory, and read them from there";
    case relay_copies:
      return "Make each copy in two steps, through spare device memory";
    case pieces:
      return fmt::format(
          "Cut each read, write and copy into three pieces or more, of {} KiB at most, and enqueue the last first",
          protocol::longest_piece / 1024);
    default:
      return "Beside the list of USM pointers, set the kernel's three flags "
             "CL_KERNEL_EXEC_INFO_INDIRECT_*_ACCESS_INTEL";
  }
}

}  // namespace svmcheck
