#include "harness/worker/run_cases.hpp"

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "harness/cl/arm_svm.hpp"
#include "harness/repro/recorder.hpp"
#include "harness/repro/trace.hpp"
#include "harness/testing/scenario.hpp"
#include "harness/worker/channel.hpp"
#include "harness/worker/evidence/tap.hpp"
#include "harness/worker/remedies/remedies.hpp"

namespace svmcheck {
namespace {

void blame(Result& result, const std::vector<Finding>& findings) {
  const auto weight = [](const Finding& finding) {
    // What is only a warning must not hide a failure.
    const bool firm = finding.requirement.empty() || !registered_requirement(finding.requirement).since.empty();
    return std::tuple(firm, severity_of(Status::fail, finding.fault_class), finding.refused);
  };
  const Finding& worst = *std::max_element(findings.begin(), findings.end(),
                                           [&](const Finding& a, const Finding& b) { return weight(a) < weight(b); });
  result.message = cl::arm_svm::with_its_names(worst.message);
  if (!worst.requirement.empty() && worst.requirement != result.requirement) {
    result.case_requirement = std::exchange(result.requirement, worst.requirement);
    result.message += "\nThis kept the case from finishing the test of its own rule, " + result.case_requirement + ".";
  }
  // Where the rule is about order, wrong data is how a wrong order shows.
  if (worst.fault_class != FaultClass::data || result.fault_class != FaultClass::ordering)
    result.fault_class = worst.fault_class;
  result.call = cl::arm_svm::with_its_names(worst.call);
  result.bytes = worst.bytes;
  result.refused = worst.refused;
}

Result result_of(const CaseInfo& info, const ::testing::TestResult& test) {
  Result result{info.name, Status::pass, FaultClass::data, info.requirement, info.kind};
  // A measurement cites no requirement.
  if (!info.requirement.empty()) result.fault_class = registered_requirement(info.requirement).fault_class;
  result.payload = take_payload();
  const std::vector<Finding> findings = take_findings();
  const std::string why_not_tested = take_why_not_tested();
  if (test.total_part_count() > 0) result.message = test.GetTestPartResult(0).message();
  if (!findings.empty()) {
    result.status = Status::fail;
    blame(result, findings);
  } else if (test.Skipped()) {
    result.status = Status::unsupported;
    result.message.erase(result.message.find_last_not_of('\n') + 1);
  } else if (test.Failed()) {
    // An exception that no check threw, such as std::bad_alloc, is svmcheck's trouble and not the driver's.
    result.status = test.GetTestPartResult(0).file_name() == nullptr ? Status::notrun : Status::fail;
  } else if (!why_not_tested.empty()) {
    // Not `unsupported`: this may depend on the machine's load, and a gate stops where a pass becomes that.
    result.status = Status::warn;
    result.message = "Not tested: " + why_not_tested + ".";
  }
  return result;
}

void begin_treatment(const CaseInfo& info, const cl::Context& context) {
  if (info.treatment == repro::record) {
    repro::begin_recording(context, [](const std::string& line) {
      send_to_supervisor({{"event", "payload"}, {"text", line}});
    });
  }
  if (const auto remedy = protocol::Remedy::parse(info.treatment)) begin_remedy(*remedy);
}

void end_treatment(const CaseInfo& info, Result& result) {
  if (info.treatment == repro::record) repro::end_recording();
  if (protocol::Remedy::parse(info.treatment) && !end_remedy()) result.status = Status::notrun;
}

// A measurement cites no requirement, and is not to be slowed. The suite of invalid calls passes wild pointers.
bool gives_evidence(const CaseInfo& info) { return !info.requirement.empty() && suite_of(info.name) != "errors"; }

class ChannelReporter final : public ::testing::EmptyTestEventListener {
 public:
  ChannelReporter(const std::vector<CaseInfo>& cases, const cl::Context& context)
      : context_(context), next_(cases.begin()), end_(cases.end()) {}

  void OnTestStart(const ::testing::TestInfo& /*test*/) override {
    if (!std::exchange(announced_, true)) send_to_supervisor({{"event", "start"}});
    if (gone_on_ == 0) wait_for_supervisor();
    shared_evidence() = {};
    if (gives_evidence(*next_)) begin_evidence(shared_evidence());
    begin_treatment(*next_, context_);
    started_ = std::chrono::steady_clock::now();
    driver_seconds_before_ = driver_seconds();
  }

  void OnTestEnd(const ::testing::TestInfo& test) override {
    const CaseInfo& info = *next_++;
    Result result = result_of(info, *test.result());
    end_treatment(info, result);
    const evidence::Trail trail = end_evidence();
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
    if (result.status != Status::unsupported) result.evidence = shared_evidence().text() + text_of(trail);
    const bool follows = next_ != end_ && !Case::context_abandoned();
    const bool is_quiet = result.status == Status::pass || result.status == Status::unsupported;
    gone_on_ = follows && is_quiet && gone_on_ < most_gone_on && may_go_on() ? gone_on_ + 1 : 0;
    send_to_supervisor({{"event", "end"},
                        {"result", result},
                        {"last", Case::context_abandoned()},
                        {gone_on_ > 0 ? "went_on" : "start", follows},
                        {"driver_seconds", driver_seconds() - driver_seconds_before_}});
    // The supervisor gives the rest of the batch to a new worker.
    if (Case::context_abandoned()) end_worker();
  }

 private:
  // So that the supervisor is never far behind, and can read all that is left when this process dies.
  static constexpr unsigned most_gone_on = 200;

  const cl::Context& context_;
  std::vector<CaseInfo>::const_iterator next_;
  std::vector<CaseInfo>::const_iterator end_;
  bool announced_ = false;  // The end of a case announces the next, so that the supervisor wakes once for both.
  unsigned gone_on_ = 0;    // Cases in a row that have begun without a wait.
  std::chrono::steady_clock::time_point started_;
  double driver_seconds_before_ = 0;
};

}  // namespace

void run_cases(const std::vector<CaseInfo>& cases, cl::Context& context, std::uint64_t seed) {
  ::testing::InitGoogleTest();
  // The tests of one suite run in the order of their registration, which lets the supervisor shuffle and replay.
  for (const CaseInfo& info : cases) {
    ::testing::RegisterTest("svmcheck", info.name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                            [&info, &context, seed] { return make_case(info, context, seed); });
  }
  ::testing::TestEventListeners& listeners = ::testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new ChannelReporter(cases, context));
  // Each result has been sent on its own.
  [[maybe_unused]] const int any_failed = RUN_ALL_TESTS();
}

}  // namespace svmcheck
