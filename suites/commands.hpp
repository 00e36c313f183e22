// Every enqueue call behind one interface, for the rules that they all share: wait lists, events, blocking, and the
// errors for a bad queue or wait list.
#pragma once

#include <functional>

#include "suites/sections.hpp"

namespace svmcheck {

// A command that is ready to be enqueued.
struct Issue {
  // Throws cl::Refused like any valid call. The expected bytes follow it.
  std::function<void(cl::On)> enqueue;
  // Enqueues something that the command must come after, and whose effect would otherwise be missed or undone.
  std::function<void(cl::On)> precede;
  // Checks what the host must see as soon as the command has completed, with no further call; then reuses whatever
  // the command read on the host.
  std::function<void()> completed = [] {};
  // Checks the rest through a queue.
  std::function<void(cl_command_queue)> verify;
};

struct ApiCall {
  std::string key;  // In the ids of rules.
  const char* call;
  Section section;
  const char* since;

  // `text` follows the call's name.
  Rule rule(const std::string& aspect, FaultClass fault_class, const std::string& text,
            const char* firm_since = nullptr) const;
};

// One use of an enqueue call.
struct Command : ApiCall {
  cl_command_type type;
  bool blocks;
  std::string name;  // In the names of cases.
  Issue (*prepare)(Case& test, Memory& memory);
  Kinds kinds;  // The first stands for all where the kind cannot matter.
};

const std::vector<Command>& all_commands();
const ApiCall& enqueue_call(std::string_view key);
// The first of those that share a key.
std::vector<const Command*> one_command_per_call();

// Allocates memory of the case's kind, and prepares the command on it.
Issue prepare(Case& test, const Command& command);

}  // namespace svmcheck
