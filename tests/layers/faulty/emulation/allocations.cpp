#include "tests/layers/faulty/emulation/allocations.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/extension_calls.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

std::mutex allocations_mutex;
auto& allocations_by_base = *new std::map<const void*, AllocationRef>;  // Outlives the driver's threads.

void* remember_allocation(void* base, size_t size, Kind kind) {
  if (base == nullptr) return base;
  const std::lock_guard lock(allocations_mutex);
  allocations_by_base[base] = std::make_shared<Allocation>(Allocation{static_cast<unsigned char*>(base), size, kind});
  return base;
}

void forget_allocation(const void* base) {
  const std::lock_guard lock(allocations_mutex);
  allocations_by_base.erase(base);
}

}  // namespace

void track_allocations() {
  static bool installed = false;
  if (std::exchange(installed, true)) return;
  track_events();
  on<SvmAlloc>([](auto& call) {
    const bool fine = (call.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
    return remember_allocation(call.run(), call.size, fine ? Kind::fine : Kind::coarse);
  });
  on<UsmHostAlloc>([](auto& call) { return remember_allocation(call.run(), call.size, Kind::usm_host); });
  on<UsmDeviceAlloc>([](auto& call) { return remember_allocation(call.run(), call.size, Kind::usm_device); });
  on<UsmSharedAlloc>([](auto& call) { return remember_allocation(call.run(), call.size, Kind::usm_shared); });
  edit<SvmFree, UsmFree, UsmBlockingFree>([](auto& call) { forget_allocation(call.pointer); });
  on<SvmEnqueueFree>([](auto& call) {
    if (call.callback != nullptr || call.pointers == nullptr) return call.run();
    const std::vector<void*> doomed(call.pointers, call.pointers + call.count);
    const auto forget_all = [doomed] {
      for (const void* base : doomed) forget_allocation(base);
    };
    return surround(call, forget_all, {});
  });
  upon_success<CreateBufferWithProperties>([](auto& call) {
    void* address = device_address_of(call.result);
    if (address == nullptr || allocation_at(address)) return;
    remember_allocation(address, call.size, Kind::device_address);
    below().clSetMemObjectDestructorCallback(
        call.result, [](cl_mem, void* base) { forget_allocation(base); }, address);
  });
}

AllocationRef allocation_at(const void* pointer) {
  const std::lock_guard lock(allocations_mutex);
  auto found = allocations_by_base.upper_bound(pointer);
  if (found == allocations_by_base.begin()) return nullptr;
  const AllocationRef& candidate = (--found)->second;
  return candidate->offset_of(pointer) < candidate->size ? candidate : nullptr;
}

std::vector<AllocationRef> allocations_of(Kind kind) {
  const std::lock_guard lock(allocations_mutex);
  std::vector<AllocationRef> found;
  for (const auto& entry : allocations_by_base) {
    if (entry.second->kind == kind) found.push_back(entry.second);
  }
  return found;
}

void touch(const AllocationRef& allocation, const std::function<void(unsigned char*, size_t)>& action) {
  if (!allocation) return;
  const std::lock_guard lock(allocations_mutex);
  const auto found = allocations_by_base.find(allocation->base);
  if (found != allocations_by_base.end() && found->second == allocation) action(allocation->base, allocation->size);
}

std::function<void()> zeroing(const void* pointer) {
  return [allocation = allocation_at(pointer)] {
    touch(allocation, [](unsigned char* bytes, size_t size) { std::memset(bytes, 0, size); });
  };
}

Bytes contents_of(const AllocationRef& allocation) {
  Bytes copy;
  touch(allocation, [&](const unsigned char* bytes, size_t size) { copy.assign(bytes, bytes + size); });
  return copy;
}

}  // namespace faulty
