#include "harness/run/worker_process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace svmcheck {
namespace {

constexpr std::size_t kept_output = 2048;  // At each end.
constexpr std::size_t longest_message = std::size_t{16} << 20;

// GoogleTest would let these filter, shard, shuffle or repeat a batch behind the supervisor's back.
bool is_not_for_gtest(std::string_view entry) {
  return !entry.starts_with("GTEST_") && !entry.starts_with("TESTBRIDGE_") && !entry.starts_with("XML_OUTPUT_FILE=");
}

std::string name_in(const protocol::Progress::Call& call) {
  return {call.name, std::find(call.name, std::end(call.name), '\0')};
}

}  // namespace

WorkerProcess::WorkerProcess(const protocol::Job& job) : Child(protocol::command, job.text(), is_not_for_gtest) {}

void WorkerProcess::keep_output(std::string_view text) {
  output_size_ += text.size();
  const std::size_t to_head = std::min(text.size(), kept_output - output_head_.size());
  output_head_ += text.substr(0, to_head);
  output_tail_ += text.substr(to_head);
  if (output_tail_.size() > kept_output) output_tail_.erase(0, output_tail_.size() - kept_output);
}

std::vector<Json> WorkerProcess::receive() {
  read([this](std::string_view text) { partial_line_ += text; }, [this](std::string_view text) { keep_output(text); });
  std::vector<Json> messages;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = partial_line_.find('\n', start)) != std::string::npos; start = end + 1) {
    Json message = Json::parse(std::string_view(partial_line_).substr(start, end - start), nullptr, false);
    if (message.is_object() && message.contains("event")) messages.push_back(std::move(message));
  }
  partial_line_.erase(0, start);
  if (partial_line_.size() > longest_message) partial_line_.clear();
  return messages;
}

std::string WorkerProcess::take_output() {
  const std::size_t dropped = std::exchange(output_size_, 0) - output_head_.size() - output_tail_.size();
  return std::exchange(output_head_, "") + (dropped > 0 ? fmt::format("\n[{} bytes left out]\n", dropped) : "") +
         std::exchange(output_tail_, "");
}

std::string WorkerProcess::call_in_flight() const {
  if (progress().main_thread.in_flight > 0) return name_in(progress().main_thread);
  return progress().other_threads.in_flight > 0 ? name_in(progress().other_threads) : "";
}

std::string WorkerProcess::unfinished_kernel() const {
  return progress().kernel.in_flight > 0 ? name_in(progress().kernel) : "";
}

std::string WorkerProcess::last_call() const { return name_in(progress().main_thread); }

}  // namespace svmcheck
