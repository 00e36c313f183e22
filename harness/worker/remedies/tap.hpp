// What the taps that change a case's calls have in common.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "harness/cl/api.hpp"
#include "harness/protocol/remedies.hpp"

namespace svmcheck::remedies {

using Change = protocol::Remedy::Change;

// Each must leave a valid program valid: a device may be shared with other work.
class Tap : public cl::Tap {
 public:
  explicit Tap(protocol::Remedy remedy) : remedy_(std::move(remedy)) {}

  void before(cl::Call& /*call*/) override {}
  void after(cl::Call& /*call*/) override {}

  // Whether the change was made, wherever it was due.
  virtual bool was_fair() const { return applied_; }
  // Gives up what it has made or kept. The case's commands must have ended.
  void tidy_up();
  void at_the_end(std::function<void()> step);
  // Of SVM, or else of USM.
  void free_at_the_end(cl_context context, void* address, bool is_svm);

 protected:
  // Whether this is the change that is asked for, at this call.
  bool is(Change change, const cl::Call& call) const {
    return remedy_.change == change && (remedy_.call.empty() || remedy_.call == call.signature.name);
  }
  const protocol::Remedy& remedy() const { return remedy_; }
  void note_applied() { applied_ = true; }

  template <class T>
  static T given(const cl::Call& call, cl::Role role) {
    return cl::from_number<T>(call[role]);
  }
  static cl_command_queue queue_of(const cl::Call& call) { return given<cl_command_queue>(call, cl::Role::queue); }

 private:
  const protocol::Remedy remedy_;
  std::atomic<bool> applied_ = false;
  std::mutex mutex_;
  std::vector<std::function<void()>> last_steps_;
};

std::unique_ptr<Tap> make_waiting_tap(const protocol::Remedy& remedy);
std::unique_ptr<Tap> make_kernel_tap(const protocol::Remedy& remedy);
std::unique_ptr<Tap> make_memory_tap(const protocol::Remedy& remedy);
std::unique_ptr<Tap> make_traffic_tap(const protocol::Remedy& remedy);
std::unique_ptr<Tap> make_route_tap(const protocol::Remedy& remedy);

}  // namespace svmcheck::remedies
