#include "checker/checks/report.hpp"

#include <array>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "checker/os/modules.hpp"
#include "checker/os/process.hpp"
#include "checker/tracking/records.hpp"

namespace checker {
namespace {

using protocol::Line;

constexpr size_t most_findings_of_a_check = 1000;

struct Tally {
  size_t number;
  size_t times = 1;
  size_t written = 1;
};

struct Log {
  std::string path;
  std::map<std::tuple<std::string_view, std::string, const Stack*, const Stack*, const Stack*>, Tally> tallies;
  std::map<std::string_view, size_t> findings_by_check;
  std::set<const char*> uses;
  std::set<std::pair<const char*, const char*>> off;
  std::set<std::string> said;
};

Log& own_log = *new Log;
std::string& folder = *new std::string;
Observer observe = nullptr;
std::atomic<bool> called;

void open_log() {
  if (folder.empty() || !own_log.path.empty()) return;
  const std::string process = std::to_string(os::process_id());
  own_log.path = os::make_unique_file(folder + "/" + process + "-", protocol::file_suffix);
  Line loaded{"loaded"};
  loaded.add("version", std::to_string(protocol::version)).add("pid", process).add("program", os::program_path());
  os::append_to_file(own_log.path, loaded.text());
}

void write(const Line& line) {
  if (folder.empty()) return;
  open_log();
  if (!os::append_to_file(own_log.path, line.text()) && line.type == "finding")
    std::fprintf(stderr, "svmcheck: cannot write to %s: %s", folder.c_str(), line.text().c_str());
}

void write_once(const Line& line) {
  if (own_log.said.insert(line.text()).second) write(line);
}

void write_count(Tally& tally) {
  write(Line{"count"}.add("number", std::to_string(tally.number)).add("times", std::to_string(tally.times)));
  tally.written = tally.times;
}

void add_frames(Line& line, const char* key, const Stack* stack) {
  if (stack == nullptr) return;
  for (const uintptr_t frame : stack->frames) {
    const os::Module module = os::module_at(frame);
    std::array<char, 2 * sizeof frame + 1> digits{};
    std::to_chars(digits.begin(), digits.end(), frame - module.bias, 16);
    line.add(key, module.path + "+0x" + digits.data());
  }
}

Line line_of(const Finding& finding, size_t number) {
  Line line{"finding"};
  line.add("number", std::to_string(number)).add("check", std::string(finding.check)).add("what", finding.what);
  if (*finding.origin.call != '\0') line.add("call", finding.origin.call);
  if (!finding.origin.kernel.empty()) line.add("kernel", finding.origin.kernel);
  const Block* const block =
      finding.block != nullptr && finding.block->storage != Storage::host ? finding.block : nullptr;
  if (block != nullptr)
    line.add("allocation", std::to_string(block->size) + " bytes of " + block->noun + " from " + block->made.call);
  add_frames(line, "stack", finding.origin.stack);
  if (block != nullptr) add_frames(line, "made", block->made.stack);
  if (finding.other_stack != nullptr) add_frames(line.add("other", finding.other), "other_stack", finding.other_stack);
  return line;
}

void print(const Line& finding) {
  std::string text = "svmcheck: " + finding.get("check") + ": " + finding.get("what") + "\n";
  for (const auto& [key, value] : finding.fields) {
    if (key != "number" && key != "check" && key != "what")
      text.append("  ").append(key).append(": ").append(value) += '\n';
  }
  // The thread that holds stderr may be waiting for the lock.
  Lock::afterwards([text] { std::fputs(text.c_str(), stderr); });
}

}  // namespace

void start_reporting(Observer observer) {
  const Lock lock;
  const char* const given = std::getenv(protocol::folder_variable);
  folder = given != nullptr ? given : "";
  observe = observer != nullptr || given != nullptr ? observer : print;
  open_log();
}

void report_as_child() {
  own_log = {};
  called = false;
}

void report_final_counts() {
  const Lock lock;
  for (auto& [key, tally] : own_log.tallies) {
    if (tally.written != tally.times) write_count(tally);
  }
}

void report(const Finding& finding) {
  const Lock lock;
  if (finding.block != nullptr) finding.block->findings.insert(finding.check);
  const std::tuple key(finding.check, finding.origin.kernel, finding.origin.stack, finding.other_stack,
                       finding.block != nullptr ? finding.block->made.stack : nullptr);
  if (const auto known = own_log.tallies.find(key); known != own_log.tallies.end()) {
    Tally& tally = known->second;
    if (++tally.times <= 16 || tally.times > tally.written + tally.written / 8) write_count(tally);
    return;
  }
  if (++own_log.findings_by_check[finding.check] > most_findings_of_a_check)
    return note_off({finding.check}, "it has 1000 different findings, and further ones are left out");
  const size_t number = own_log.tallies.size() + 1;
  own_log.tallies.emplace(key, Tally{number});
  const Line line = line_of(finding, number);
  write(line);
  if (observe != nullptr) observe(line);
}

void note_call() {
  if (called.load(std::memory_order_relaxed) || called.exchange(true)) return;
  const Lock lock;
  write({"called"});
}

void note_device(const std::string& name, const std::string& driver_version) {
  const Lock lock;
  write_once(Line{"device"}.add("name", name).add("driver", driver_version));
}

void note_use(const char* word) {
  const Lock lock;
  if (own_log.uses.insert(word).second) write_once(Line{"uses"}.add("word", word));
}

void note_off(std::initializer_list<std::string_view> checks, const char* reason) {
  const Lock lock;
  for (const std::string_view check : checks) {
    if (own_log.off.emplace(check.data(), reason).second)
      write_once(Line{"off"}.add("check", std::string(check)).add("reason", reason));
  }
}

std::string name_of(const Origin& origin) {
  return origin.kernel.empty() ? origin.call : "the kernel " + origin.kernel;
}

}  // namespace checker
