// One worker, as the supervisor holds it: its messages, what it prints, and the call that it is in.
#pragma once

#include "harness/os/child.hpp"
#include "harness/protocol/protocol.hpp"

namespace svmcheck {

class WorkerProcess : public os::Child {
 public:
  explicit WorkerProcess(const protocol::Job& job);

  // The whole lines that have arrived on the channel. Also collects what the process has printed.
  std::vector<Json> receive();
  // The start and the end of what it has printed since the last call.
  std::string take_output();
  bool has_output() const { return output_size_ > 0; }

  protocol::Progress& progress() const { return *static_cast<protocol::Progress*>(shared_page()); }
  // Empty between calls.
  std::string call_in_flight() const;
  std::string last_call() const;
  // The last kernel that was enqueued, unless a call that waits has returned since.
  std::string unfinished_kernel() const;
  bool died_on_driver_thread() const { return progress().died_on_driver_thread; }

 private:
  void keep_output(std::string_view text);

  std::string partial_line_;
  std::string output_head_;
  std::string output_tail_;
  std::size_t output_size_ = 0;
};

}  // namespace svmcheck
