#include "reports/check/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/results/known_cases.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::check {
namespace {

// Of the frames in the C++ library and its like, only the one that the program calls tells the reader anything.
std::string frame_lines(const Stack& frames, std::size_t most) {
  const bool all_plumbing = std::ranges::all_of(frames, &Frame::is_plumbing);
  std::string text;
  std::size_t shown = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (!all_plumbing && frames[i].is_plumbing() && (i + 1 == frames.size() || frames[i + 1].is_plumbing())) continue;
    if (shown++ == most) return text + fmt::format("      and {} more, in the report\n", frames.size() - i);
    text += fmt::format("      {}\n", one_line(frames[i].text()));
  }
  return text;
}

}  // namespace

std::string command_text(const Report& report) {
  constexpr std::size_t longest = 200;
  std::string text;
  for (const std::string& word : report.command) text += (text.empty() ? "" : " ") + shell_word(word);
  return one_line(text.size() > longest ? text.substr(0, text.rfind(' ', longest)) + " ..." : text);
}

std::string headline(const Report& report) {
  const std::size_t errors = report.errors();
  std::vector<std::string> parts;
  if (errors > 0 || report.no_verdict.empty()) parts.push_back(errors > 0 ? counted(errors, "error") : "no error");
  if (report.findings.size() > errors) parts.push_back(counted(report.findings.size() - errors, "warning"));
  if (!report.suppressed.empty()) parts.push_back(fmt::format("{} suppressed", report.suppressed.size()));
  std::set<std::string> off;
  for (const auto& [reason, checks] : report.off) off.insert(checks.begin(), checks.end());
  if (!off.empty()) parts.push_back(counted(off.size(), "check") + " off or partly off");
  const char* const verdict = errors > 0 ? "FAIL" : report.no_verdict.empty() ? "PASS" : "NO VERDICT";
  return fmt::format("{}{}{}", verdict, parts.empty() ? "" : ": ", fmt::join(parts, ", "));
}

bool has_profile(const Report& report) {
  return std::ranges::any_of(built_in_catalog().use_words,
                             [&](const UseWord& word) { return word.is_kind && report.uses.contains(word.name); });
}

const char* severity_word(const Finding& finding) { return finding.is_error() ? "error" : "warning"; }

std::string where_text(const Finding& finding) {
  const Frame* const culprit = finding.culprit();
  if (culprit == nullptr) return "";
  return one_line("in " + culprit->text());
}

std::string times_text(const Finding& finding) {
  if (finding.times == 1) return "";
  const std::size_t processes = finding.processes.size();
  return fmt::format("{} times{}", finding.times, processes > 1 ? fmt::format(" in {} processes", processes) : "");
}

std::vector<HeadedStack> stacks_of(const Finding& finding) {
  std::string other = one_line(finding.other);
  if (!other.empty() && other[0] >= 'a' && other[0] <= 'z') other[0] += 'A' - 'a';
  std::vector<HeadedStack> stacks{
      {"At", &finding.stack}, {other + " at", &finding.other_stack}, {"Made at", &finding.made}};
  // A leak's offence is its allocation.
  if (std::ranges::equal(finding.stack, finding.made, {}, &Frame::address, &Frame::address))
    stacks.erase(stacks.begin());
  std::erase_if(stacks, [](const HeadedStack& stack) { return stack.frames->empty(); });
  return stacks;
}

std::string finding_text(const Finding& finding, std::size_t most_frames) {
  std::string text = fmt::format("  What:     {}\n", one_line(finding.what));
  if (!finding.allocation.empty()) text += fmt::format("  Memory:   {}\n", one_line(finding.allocation));
  if (!finding.call.empty()) text += fmt::format("  Call:     {}\n", one_line(finding.call));
  if (!finding.kernel.empty()) text += fmt::format("  Kernel:   {}\n", one_line(finding.kernel));
  for (const auto& [heading, frames] : stacks_of(finding))
    text += fmt::format("  {}:\n{}", heading, frame_lines(*frames, most_frames));
  return text + fmt::format("  Rule:     {}\n            {}\n  Fix:      {}\n  Suppress: {}\n", finding.check->rule,
                            finding.check->link, finding.check->fix, finding.suppression);
}

}  // namespace svmcheck::check
