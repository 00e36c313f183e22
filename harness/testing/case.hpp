// The fixture of every case. It owns all that the case makes, and gives it up only when every queue has finished, so
// that a failed check leaks nothing and frees nothing that a command still uses.
#pragma once

#include <gtest/gtest.h>

#include <mutex>

#include "harness/memory/kind.hpp"
#include "harness/testing/checks.hpp"
#include "harness/testing/patterns.hpp"

namespace svmcheck {

class Latch;
class Launch;
class Memory;

struct CaseSetting {
  cl::Context* context = nullptr;
  const Kind* kind = nullptr;
  const void* parameter = nullptr;
  std::uint64_t seed = 0;
  std::string input;      // Of a generated case.
  bool damaging = false;  // A failure ends the worker.
};

class Case : public ::testing::Test {
 public:
  // Two pages and a bit, and a multiple of the largest fill pattern.
  static inline const std::size_t usual_size = paged(8_KiB + 384);

  explicit Case(CaseSetting setting) : setting_(std::move(setting)), random_(setting_.seed) {}

  cl::Context& context() const { return *setting_.context; }
  const cl::Capabilities& device() const { return context().capabilities(); }
  bool has_kind() const { return setting_.kind != nullptr; }
  const Kind& kind() const { return *setting_.kind; }
  const std::string& input() const { return setting_.input; }
  // For a refusal that the case reports itself: it may belong to another rule, which is found out at the case's end.
  void met_refusal(cl::Outcome refusal);

  // The case's own in-order queue.
  cl_command_queue queue();
  cl_command_queue make_queue(cl::Order order = cl::Order::in_order, std::size_t device_index = 0);
  cl::On now() { return {queue(), CL_TRUE}; }
  cl::On later() { return {queue(), CL_FALSE}; }
  void finish() { check(cl::api::clFinish(queue())); }
  // From here on, context() and queue() mean this context.
  void switch_context(cl::Context& other);

  Random& random() { return random_; }
  HostBlock pattern(std::size_t size, Placement placement = {});

  // Memory of the case's kind, or of another, that holds a pattern.
  Memory& allocate(std::size_t size = usual_size, cl_mem_flags flags = 0) { return allocate(kind(), size, flags); }
  Memory& allocate(const Kind& kind, std::size_t size = usual_size, cl_mem_flags flags = 0);
  Memory& allocate_holding(const Kind& kind, HostBlock contents, cl_mem_flags flags = 0);
  // Takes over memory that the case made itself, and that holds `contents`.
  Memory& adopt(std::unique_ptr<Allocation> allocation, HostBlock contents);
  Memory& adopt_buffer(cl_mem buffer, HostBlock contents);

  // A new kernel object, from a file in kernels/.
  Launch& kernel(std::string_view file, const char* name);
  // A user event that holds commands back.
  Latch& latch();
  Latch& gate() { return latch(); }  // An earlier name.
  // A place for an event, which is released at the end.
  cl_event* event() { return keep(cl::Event()).address(); }

  // Keeps `value` until the end of the case. What was kept last goes first.
  template <class T>
  T& keep(T value) {
    return keep_new<T>(std::move(value));
  }
  template <class T, class... Arguments>
  T& keep_new(Arguments&&... arguments) {
    auto* const made = new T(std::forward<Arguments>(arguments)...);
    own(made, [](void* object) { delete static_cast<T*>(object); });
    return *made;
  }

  // For a case after which the context's behaviour is the implementation's to define: nothing more is called in it,
  // and the worker ends.
  void abandon();
  // Whether a case of this process did so.
  static bool context_abandoned();
  // For a case that meets a known leak by chance, which another case shows surely: no DeathWatch follows it.
  void overlook_leaks() { watched_ = false; }

 protected:
  virtual void body() = 0;
  const void* untyped_parameter() const { return setting_.parameter; }

 private:
  void TestBody() final;
  void own(void* object, void (*destroy)(void*));
  void wind_up();
  void release_all();
  void try_basics(cl::Outcome refusal, cl::Context& home);

  CaseSetting setting_;
  Random random_;
  std::mutex mutex_;
  cl_ulong allocated_ = 0;
  bool watched_ = true;
  std::set<const Kind*> kinds_used_;
  std::optional<cl::Outcome> refusal_;
  cl_command_queue queue_ = nullptr;
  std::vector<std::pair<void*, void (*)(void*)>> owned_;
  std::vector<cl_command_queue> queues_;
  std::vector<Latch*> latches_;
  std::vector<Memory*> memories_;
};

}  // namespace svmcheck
