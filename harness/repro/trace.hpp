// What a case did, as statements of C. A worker sends each as a line of JSON, and again whenever it learns more of it,
// so that the trace is whole up to the call in which a driver dies.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace svmcheck::repro {

// The treatment that has a worker record a case.
inline constexpr const char* record = "record";
inline constexpr std::size_t most_statements = 20'000;

// In a statement, a variable is a stem, this mark and a number: "buffer@17". The stem gives its type.
inline constexpr char variable_mark = '@';

enum class Form {
  action,    // Of the host, or a call that cannot fail.
  coded,     // A call that returns an error code.
  making,    // One that leaves its code in `err`.
  pointer,   // One whose only sign of failure is NULL.
  check,     // A condition that must hold.
  source,    // The text is OpenCL C, for the variable that it `feeds`.
  sequence,  // The text is that of the sequence which the case runs.
};

struct Statement {
  std::uint64_t id = 0;
  Form form = Form::action;
  std::string text;
  std::string feeds;       // It matters only if this variable does. Empty for one that always matters.
  bool lasting = false;    // It makes what outlives the case: a context or a program.
  bool returned = false;   // A call,
  bool succeeded = false;  // and how.
  std::string expected;    // The code that the case demanded of the call, if it did.
  bool broken = false;     // The check or the demand did not hold.
  std::string finding;     // What the case then reported.
  std::string obstacle;    // Why C cannot say it; empty when it can.

  bool is_test() const { return form == Form::check || !expected.empty(); }
  bool is_call() const { return form == Form::coded || form == Form::making || form == Form::pointer; }
};

using Trace = std::vector<Statement>;

std::string to_line(const Statement& statement);
// The latest word on each statement, in their order.
Trace parse_trace(std::string_view lines);

// The variables in a statement's text, as often as they stand there.
std::vector<std::string_view> variables_in(std::string_view text);

}  // namespace svmcheck::repro
