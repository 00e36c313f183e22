// What `svmcheck check` has seen of a program. docs/check.md describes it.
#pragma once

#include "checker/protocol/protocol.hpp"
#include "harness/verdict/gate.hpp"

namespace svmcheck::check {

using checker::protocol::Check;

// A function that was inlined has a frame of its own, at its caller's address.
struct Frame {
  std::string module;
  std::uint64_t address = 0;  // As the module's file counts.
  std::string function;       // Without parameters or template arguments; empty where there is no symbol.
  std::string file;           // Empty without debug information.
  unsigned line = 0;

  // "app.c:12", or else "libfoo.so+0x1a2b".
  std::string place() const;
  // "fill (app.c:12)".
  std::string text() const;
  // In the C or C++ library, the loader, or a header that the system has installed.
  bool is_plumbing() const;
};

using Stack = std::vector<Frame>;  // Innermost first.

struct Finding {
  const Check* check = nullptr;
  std::string what;
  std::string call;
  std::string kernel;
  std::string allocation;
  Stack stack;
  Stack made;
  std::string other;  // What happened at `other_stack`, such as "mapped".
  Stack other_stack;
  std::uint64_t times = 1;
  std::set<std::size_t> processes;  // Places in Report::processes.
  std::string suppression;          // A line that would suppress it.
  std::string suppressed_by;        // FILE:LINE.

  bool is_error() const { return check->severity == checker::protocol::Severity::error; }
  // The innermost frame of the offence that is no plumbing; with no such stack, that of the allocation. May be null.
  const Frame* culprit() const;
};

struct Process {
  int id = 0;
  std::string program;
  bool called = false;  // It made an OpenCL call.
};

// A line of a suppression file.
struct Suppression {
  struct Condition {
    std::string key;  // "at", "in" or "kernel".
    std::string glob;
  };

  std::string source;  // FILE:LINE.
  std::string check;   // A glob.
  std::vector<Condition> conditions;
  std::size_t findings = 0;  // That it matched.

  std::string text() const;
};

struct Report {
  std::vector<std::string> command;
  bool perturbed = false;
  std::string date;
  double seconds = 0;
  std::string ending;  // "exited with code 0".

  std::vector<Process> processes;
  std::set<std::string> devices;
  Profile uses;
  std::map<std::string, std::set<std::string>> off;  // For each reason, the checks that could not judge all memory.
  std::vector<Finding> findings;                     // Errors first.
  std::vector<Finding> suppressed;
  std::vector<Suppression> suppressions;
  std::vector<std::string> no_verdict;  // Why a lack of findings would mean nothing.
  std::vector<std::string> notes;

  bool saw_a_call() const;
  std::size_t errors() const;
  ExitCode code() const;
};

}  // namespace svmcheck::check
