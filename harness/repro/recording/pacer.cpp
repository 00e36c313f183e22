#include "harness/repro/recording/pacer.hpp"

#include <thread>

namespace svmcheck::repro {

void Pacer::before(const cl::Call& call) {
  const std::lock_guard lock(mutex_);
  const std::string_view name = call.signature.name;
  if (name == "clReleaseCommandQueue") queues_.erase(cl::from_number<cl_command_queue>(call[cl::Role::queue]));
  if (name != "clSetUserEventStatus") return;
  unset_events_.erase(call[cl::Role::event]);
  behind_ = true;
  failed_ = failed_ || call[cl::Role::code] != CL_COMPLETE;
}

void Pacer::after(const cl::Call& call) {
  std::unique_lock lock(mutex_);
  const std::string_view name = call.signature.name;
  if (name == "clCreateCommandQueue" && call.returned != 0)
    queues_.insert(cl::from_number<cl_command_queue>(call.returned));
  if (name == "clCreateUserEvent" && call.returned != 0) unset_events_.insert(call.returned);
  if (!std::exchange(behind_, false) && !(call.signature.enqueues && call.code() == CL_SUCCESS)) return;
  const bool held = failed_ || !unset_events_.empty();
  const std::set<cl_command_queue> queues = queues_;
  idle_ = !held;
  lock.unlock();
  if (held) return std::this_thread::sleep_for(std::chrono::microseconds(300));
  for (cl_command_queue queue : queues) cl::api::clFinish(queue);
}

}  // namespace svmcheck::repro
