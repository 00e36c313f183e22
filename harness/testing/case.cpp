#include "harness/testing/case.hpp"

#include <algorithm>

#include "harness/memory/buffer_allocation.hpp"
#include "harness/testing/basics.hpp"
#include "harness/testing/death_watch.hpp"
#include "harness/testing/latch.hpp"
#include "harness/testing/launch.hpp"
#include "harness/testing/memory.hpp"
#include "kernels/sources.hpp"

namespace svmcheck {
namespace {

bool abandoned = false;

}  // namespace

cl_command_queue Case::queue() {
  if (queue_ == nullptr) queue_ = make_queue();
  return queue_;
}

cl_command_queue Case::make_queue(cl::Order order, std::size_t device_index) {
  return queues_.emplace_back(keep(context().make_queue(order, device_index)).get());
}

void Case::switch_context(cl::Context& other) {
  setting_.context = &other;
  queue_ = nullptr;
  cl::use_version(device().version);
}

HostBlock Case::pattern(std::size_t size, Placement placement) {
  HostBlock bytes(size, placement);
  fill_pattern(bytes, random_.next());
  return bytes;
}

Memory& Case::allocate(const Kind& kind, std::size_t size, cl_mem_flags flags) {
  require_kind(kind, device());
  return allocate_holding(kind, pattern(size), flags);
}

Memory& Case::allocate_holding(const Kind& kind, HostBlock contents, cl_mem_flags flags) {
  {
    const std::lock_guard lock(mutex_);
    kinds_used_.insert(&kind);
    // The driver needs some of a small device's memory for itself.
    need((allocated_ += contents.size()) <= device().global_memory / 4 * 3, "the device has too little memory");
  }
  std::unique_ptr<Allocation> allocation = create_allocation({kind, context(), queue(), contents, flags});
  return adopt(std::move(allocation), std::move(contents));
}

Memory& Case::adopt(std::unique_ptr<Allocation> allocation, HostBlock contents) {
  return *memories_.emplace_back(&keep_new<Memory>(*this, std::move(allocation), std::move(contents)));
}

Memory& Case::adopt_buffer(cl_mem buffer, HostBlock contents) {
  auto allocation = std::make_unique<BufferAllocation>(kind_named("buffer"), contents.size(), cl::Buffer(buffer));
  return adopt(std::move(allocation), std::move(contents));
}

Launch& Case::kernel(std::string_view file, const char* name) {
  return keep_new<Launch>(context(), context().make_kernel(kernels::source(file), name));
}

Latch& Case::latch() { return *latches_.emplace_back(&keep_new<Latch>(context().get())); }

void Case::own(void* object, void (*destroy)(void*)) {
  const std::lock_guard lock(mutex_);
  owned_.emplace_back(object, destroy);
}

void Case::abandon() { abandoned = true; }

bool Case::context_abandoned() { return abandoned; }

void Case::TestBody() {
  cl::Context& home = context();
  std::optional<std::string> unsupported;
  const auto guarded = [&](auto step) {
    try {
      step();
    } catch (const cl::Refused& refused) {
      report({FaultClass::error_code, refused.call(), refused.what(), std::nullopt, true});
      met_refusal(refused.outcome());
    } catch (const cl::Unsupported& reason) {
      unsupported = reason.what();
    } catch (const CaseOver&) {
      return;
    }
  };
  guarded([&] {
    switch_context(home);
    if (setting_.kind != nullptr) require_kind(kind(), device());
    body();
  });
  if (setting_.damaging && HasFailure()) abandon();
  // A crash in a latch's thread belongs to this case, and must not race with its end.
  for (Latch* latch : latches_) latch->await_settling();
  if (abandoned) return;
  guarded([&] { wind_up(); });
  if (refusal_) {
    try_basics(*refusal_, home);
    guarded([&] { wind_up(); });
  }
  release_all();
  if (unsupported && !HasFailure()) GTEST_SKIP() << *unsupported;
}

void Case::release_all() {
  // A driver is known to lose the device address of a new buffer while a thread of its own destroys one that had a
  // callback, which would fail some later case by chance.
  const bool has_addresses = kinds_used_.contains(&kind_named("device_address"));
  std::optional<DeathWatch> watch;
  if (watched_ && !has_addresses && !HasFailure() && device().version >= 110)
    watch.emplace(::testing::UnitTest::GetInstance()->current_test_info()->name());
  for (; !owned_.empty(); owned_.pop_back()) owned_.back().second(owned_.back().first);
  reuse_stranded_blocks();
}

void Case::met_refusal(cl::Outcome refusal) {
  if (!refusal_) refusal_ = refusal;
}

void Case::try_basics(cl::Outcome refusal, cl::Context& home) {
  std::set<const Kind*> used = kinds_used_;
  used.insert(setting_.kind);
  const std::string_view call = refusal.call;
  for (const Basic& basic : Basics::all()) {
    if (!basic.calls.empty() && std::ranges::count(basic.calls, call) == 0) continue;
    for (const Kind* kind : basic.kinds) {
      if (basic.stands_for_all ? kind != basic.kinds[0] : !used.contains(kind)) continue;
      // With a new queue, in case the refusal has spoiled the old one.
      switch_context(home);
      setting_.kind = kind;
      try {
        basic.use(*this);
      } catch (const cl::Refused& again) {
        if (again.call() == call && again.outcome().code == refusal.code) return put_refusal_under(basic.rule.id());
      } catch (const cl::Unsupported&) {
        continue;
      }
    }
  }
}

// Releasing anything while a command waits for a user event is undefined, so the latches come first.
void Case::wind_up() {
  for (Latch* latch : latches_) latch->open();
  const auto finish_all = [&] {
    for (std::size_t i = 0; i < queues_.size() && queues_.size() > 1; ++i) cl::api::clFlush(queues_[i]);
    for (cl_command_queue each : queues_) {
      // A clFinish that overlooks flushed commands is one case's finding; here it would spoil the cases that follow.
      if (device().version >= 120) cl::api::clEnqueueMarkerWithWaitList(each, 0, nullptr, nullptr);
      cl::api::clFinish(each);
    }
  };
  finish_all();
  std::size_t unmapped = 0;
  for (Memory* memory : memories_) unmapped += memory->raw().unmap_all();
  if (unmapped > 0) finish_all();
  if (HasFailure()) return;
  for (Memory* memory : memories_) memory->expect_surroundings_intact();
}

}  // namespace svmcheck
