#include "harness/results/causes/symptom.hpp"

#include "harness/results/process_cases.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::causes {
namespace {

// The name of a constant that follows `lead`, such as "CL_INVALID_VALUE" or "-1".
std::string constant_after(std::string_view line, std::string_view lead) {
  const std::size_t start = line.find(lead);
  if (start == std::string_view::npos) return "";
  line.remove_prefix(start + lead.size());
  return std::string(line.substr(0, line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_-0123456789")));
}

std::string thing_asked_for(std::string_view line) {
  const std::string name = constant_after(line.substr(0, line.find(':')), "CL_");
  return name.empty() ? name : "CL_" + name;
}

}  // namespace

Symptom symptom_of(const Result& failure) {
  const std::string_view line = first_line(failure.message);
  std::string call = failure.call.starts_with("cl") ? failure.call : "";
  // A driver that has both names for a call has one implementation of it.
  if (call.ends_with("ARM")) call.resize(call.size() - 3);
  const Status status = failure.status == Status::flaky ? failure.first_status.value_or(Status::fail) : failure.status;
  if (status == Status::crash) return {How::crash, call};
  if (status == Status::timeout) return {How::hang, call};
  if (failure.refused) return {How::refused, call, constant_after(line, ", got ")};
  if (failure.fault_class == FaultClass::data) return {How::wrong_data, call};
  if (failure.fault_class == FaultClass::query) return {How::wrong_answer, call, thing_asked_for(line)};
  if (failure.fault_class == FaultClass::ordering) {
    const bool early = line.starts_with("A blocking ") || line.starts_with("It returned before");
    return {early ? How::early_return : How::wrong_order, call};
  }
  const std::string got = constant_after(line, ", got ");
  return {got == "CL_SUCCESS" ? How::accepted : How::wrong_code, call, got, constant_after(line, ": expected ")};
}

How harm_of(How how) {
  if (how == How::early_return || how == How::wrong_order) return How::wrong_data;
  return how == How::hang ? How::crash : how == How::accepted || how == How::wrong_code ? How::refused : how;
}

// A call that waits for commands may die of any of them.
bool is_telling(const Symptom& symptom) {
  if (symptom.how == How::crash)
    return !symptom.call.empty() && symptom.call != "clFinish" && symptom.call != "clWaitForEvents";
  return symptom.how == How::refused || symptom.how == How::early_return ||
         (symptom.how == How::wrong_answer && !symptom.detail.empty());
}

std::string wording_of(const Result& failure) {
  std::string wording;
  for (std::string_view rest = first_line(failure.message); !rest.empty();) {
    const std::size_t number = rest.find_first_not_of(rest.starts_with("0x") ? "x0123456789abcdef" : "0123456789");
    wording += number == 0 ? rest.front() : '#';
    rest.remove_prefix(std::clamp<std::size_t>(number, 1, rest.size()));
  }
  return wording;
}

std::string_view state_of_wrong_bytes(const Result& failure) {
  constexpr std::string_view lead = "; they ";
  const std::string_view line = first_line(failure.message);
  const std::size_t start = line.find(lead);
  return start == std::string_view::npos ? "" : line.substr(start + lead.size());
}

bool fails_as_valid_program(const Run& run, const Result& failure) {
  if (process::is_case(failure.name)) return failure.name != process::end_after_invalid_calls;
  // The rules of this suite are about codes too, but about those of calls that must succeed.
  return failure.refused || suite_of(failure.name) == "claims" || !run.requirement_of(failure).about_invalid_call();
}

}  // namespace svmcheck::causes
