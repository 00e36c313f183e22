#include "harness/check/linux/logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "harness/text/text.hpp"

namespace svmcheck::check {
namespace {

using checker::protocol::Line;

Stack stack_of(const Line& line, std::string_view key) {
  Stack stack;
  for (const std::string& text : line.all(key)) {
    const std::size_t plus = text.rfind("+0x");
    if (plus == std::string::npos) continue;
    Frame& frame = stack.emplace_back(Frame{.module = text.substr(0, plus)});
    std::from_chars(text.data() + plus + 3, text.data() + text.size(), frame.address, 16);
  }
  return stack;
}

class ProcessLog {
 public:
  explicit ProcessLog(Report& report) : report_(report), process_(report.processes.size()) {
    report.processes.emplace_back();
  }

  void take(const Line& line) {
    Process& process = report_.processes[process_];
    if (line.type == "loaded") process = {read_number<int>(line.get("pid")).value_or(0), line.get("program")};
    if (line.type == "called") process.called = true;
    if (line.type == "device") report_.devices.insert(fmt::format("{} ({})", line.get("name"), line.get("driver")));
    if (line.type == "uses") report_.uses.insert(line.get("word"));
    if (line.type == "off") report_.off[line.get("reason")].insert(line.get("check"));
    if (line.type == "finding") add_finding(line);
    if (const auto place = places_.find(line.get("number")); line.type == "count" && place != places_.end()) {
      std::uint64_t& times = report_.findings[place->second].times;
      times = std::max(times, read_number<std::uint64_t>(line.get("times")).value_or(0));
    }
  }

 private:
  void add_finding(const Line& line) {
    const Check* const check = checker::protocol::find_check(line.get("check"));
    if (check == nullptr) {
      report_.no_verdict.push_back(
          fmt::format("A layer of another svmcheck reported '{}': {}", line.get("check"), line.get("what")));
      return;
    }
    places_[line.get("number")] = report_.findings.size();
    report_.findings.push_back({.check = check,
                                .what = line.get("what"),
                                .call = line.get("call"),
                                .kernel = line.get("kernel"),
                                .allocation = line.get("allocation"),
                                .stack = stack_of(line, "stack"),
                                .made = stack_of(line, "made"),
                                .other = line.get("other"),
                                .other_stack = stack_of(line, "other_stack"),
                                .processes = {process_}});
  }

  Report& report_;
  std::size_t process_;
  std::map<std::string, std::size_t> places_;  // In Report::findings, by the layer's number.
};

std::string identity_of(const Finding& finding) {
  std::string identity = fmt::format("{}\n{}\n{}", finding.check->id, finding.call, finding.kernel);
  for (const Stack* stack : {&finding.stack, &finding.made, &finding.other_stack}) {
    identity += '\n';
    for (const Frame& frame : *stack) identity += frame.file + frame.text() + '\t';
  }
  return identity;
}

}  // namespace

void read_logs(const std::filesystem::path& folder, Report& report) {
  std::multimap<std::uint64_t, std::filesystem::path> by_process;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (name.ends_with(checker::protocol::file_suffix))
      by_process.emplace(read_number<std::uint64_t>(name.substr(0, name.find('-'))).value_or(0), entry.path());
  }
  for (const auto& [id, path] : by_process) {
    std::ifstream file(path, std::ios::binary);
    ProcessLog log(report);
    // A last line with no end was cut off.
    for (std::string text; std::getline(file, text) && !file.eof();) log.take(Line::parse(text));
  }
}

void fold_repeats(std::vector<Finding>& findings) {
  std::vector<Finding> folded;
  std::map<std::string, std::size_t> places;
  for (Finding& finding : findings) {
    const auto [place, is_new] = places.try_emplace(identity_of(finding), folded.size());
    if (is_new) {
      folded.push_back(std::move(finding));
    } else {
      folded[place->second].times += finding.times;
      folded[place->second].processes.merge(finding.processes);
    }
  }
  std::stable_partition(folded.begin(), folded.end(), [](const Finding& finding) { return finding.is_error(); });
  findings = std::move(folded);
}

}  // namespace svmcheck::check
