// Adds a line "CASE WORD" to the file SVMCHECK_SURVEY for each word of --uses that the calls of a case show.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <thread>

#include "harness/cl/extensions.hpp"
#include "harness/cl/taps.hpp"
#include "harness/os/machine.hpp"
#include "harness/testing/use_words.hpp"
#include "kernels/sources.hpp"

namespace svmcheck {
namespace {

using cl::Role;

class Survey final : public cl::Tap {
 public:
  void start_case(const char* name) {
    const std::lock_guard lock(mutex_);
    case_ = name;
    noted_.clear();
    case_thread_ = std::this_thread::get_id();
  }

  // Before the call, which may be the process's last.
  void before(cl::Call& call) override {
    const std::lock_guard lock(mutex_);
    const std::string_view name = call.signature.name;
    const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    note("images", name == "clCreateImage");
    note("sub_buffer", name == "clCreateSubBuffer");
    note("rectangles", has("Rect"));
    note("migration", has("Migrate") || has("Advise"));
    note("exec_info", name == "clSetKernelExecInfo");
    note("out_of_order", (call[Role::queue_flags] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0);
    note("multi_device", shared_contexts_.contains(call[Role::context]));
    note("failed_events", name == "clSetUserEventStatus" && static_cast<cl_int>(call[Role::code]) < 0);
    // A latch sets its event, and a callback frees, on another thread; neither makes the program one with threads.
    note("threads", std::this_thread::get_id() != case_thread_ &&
                        (call.signature.enqueues || has("Create") || has("SetKernel") || has("Alloc")));
    if (name == "clCreateKernel") note("atomics", is_atomic(cl::from_number<const char*>(call[Role::text])));
    if (name == "clSetKernelArgSVMPointer")
      note("svm_system", call[Role::address] != 0 && kind_at(call[Role::address]) == nullptr);
    if (has("CreateBuffer") || name == "clCreateImage") note_storage(call);
  }

  void after(cl::Call& call) override {
    const std::lock_guard lock(mutex_);
    const std::string_view name = call.signature.name;
    // Queries are how a case finds out what the device has.
    note("refused", !name.starts_with("clGet") &&
                        (call.code() != CL_SUCCESS || (call.signature.result == Role::address && call.returned == 0)));
    if (name == "clCreateContext")
      call["count"] > 1 ? void(shared_contexts_.insert(call.returned)) : void(shared_contexts_.erase(call.returned));
    if (name.find("Free") != std::string_view::npos && !call.signature.enqueues) blocks_.erase(call[Role::address]);
    for (const Kind* kind : kinds_with(trait::allocated)) {
      const cl_mem_flags grain = call[Role::mem_flags] & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
      if (name != kind->allocator->call || grain != kind->flags) continue;
      note(*kind);
      if (call.returned != 0) blocks_[call.returned] = {call.returned + call["size"], kind};
    }
  }

 private:
  static bool is_atomic(const std::string& kernel) {
    return std::ranges::any_of(std::array{"atomics.cl", "explore_atomics.cl"}, [&](const char* file) {
      return kernels::source(file).find("void " + kernel + "(") != std::string::npos;
    });
  }

  void note_storage(const cl::Call& call) {
    const cl_mem_flags flags = call[Role::mem_flags];
    const Kind* const under = kind_at(call["host"]);
    const Kinds views = kinds_with(trait::buffer_calls | trait::pointers | trait::view);
    const auto view = std::ranges::find(views, under != nullptr ? under->name : "?", &Kind::base);
    if ((flags & CL_MEM_USE_HOST_PTR) != 0) note(view != views.end() ? **view : kind_named("use_host_ptr"));
    note("alloc_host_ptr", (flags & CL_MEM_ALLOC_HOST_PTR) != 0);
    note("immutable", (flags & CL_MEM_IMMUTABLE_EXT) != 0);
    const auto* const properties = cl::from_number<const cl_mem_properties*>(call[Role::properties]);
    note("device_address", properties != nullptr && properties[0] == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT);
  }

  const Kind* kind_at(std::uint64_t address) const {
    const auto next = blocks_.upper_bound(address);
    return next != blocks_.begin() && address < std::prev(next)->second.first ? std::prev(next)->second.second
                                                                              : nullptr;
  }

  void note(const Kind& kind) {
    for (const std::string& part : parts_as_helper(kind)) note(part, true);
  }

  void note(const std::string& word, bool shown) {
    if (shown && !case_.empty() && noted_.insert(word).second)
      std::ofstream(os::environment("SVMCHECK_SURVEY"), std::ios::app) << case_ + " " + word + "\n";
  }

  std::mutex mutex_;
  std::string case_;
  std::thread::id case_thread_;
  std::set<std::string> noted_;
  std::set<std::uint64_t> shared_contexts_;
  std::map<std::uint64_t, std::pair<std::uint64_t, const Kind*>> blocks_;  // Each start, with its end and kind.
};

// The survey is never destroyed: GoogleTest deletes its listener while a driver's thread may still make a call.
struct Starter final : ::testing::EmptyTestEventListener {
  Starter() { cl::add_tap(*survey); }
  void OnTestStart(const ::testing::TestInfo& test) override { survey->start_case(test.name()); }

  Survey* survey = new Survey;
};

[[maybe_unused]] const bool started = (::testing::UnitTest::GetInstance()->listeners().Append(new Starter), true);

}  // namespace
}  // namespace svmcheck
