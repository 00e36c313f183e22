#include "harness/memory/allocation.hpp"

#include <algorithm>

#include "harness/memory/kind.hpp"

namespace svmcheck {
namespace {

[[noreturn]] void kind_lacks(const Kind& kind, const char* what) {
  throw std::logic_error(std::string(kind.name) + " has no " + what);
}

}  // namespace

cl::Outcome Allocation::bind_pointer(cl_kernel /*kernel*/, cl_uint /*index*/, const void* /*pointer*/) const {
  kind_lacks(kind_, "pointers");
}

cl::Made<void*> Allocation::enqueue_map(cl::On /*on*/, cl_map_flags /*flags*/, Range /*range*/) {
  kind_lacks(kind_, "maps");
}

cl::Outcome Allocation::enqueue_unmap(cl::On /*on*/, void* /*mapped*/) { kind_lacks(kind_, "maps"); }

void Allocation::give_up() { kind_lacks(kind_, "pointer to free"); }

std::string Allocation::damage(cl_command_queue /*queue*/) { return ""; }

cl::Made<Byte*> Allocation::map(cl::On on, cl_map_flags flags, Range range) {
  const cl::Made<void*> made = enqueue_map(on, flags, range);
  if (made.ok() && made.value != nullptr) mapped_.emplace_back(made.value, on.queue);
  return {made, static_cast<Byte*>(made.value)};
}

cl::Outcome Allocation::unmap(cl::On on, void* mapped) {
  const cl::Outcome outcome = enqueue_unmap(on, mapped);
  const auto entry =
      std::find_if(mapped_.begin(), mapped_.end(), [&](const auto& each) { return each.first == mapped; });
  if (outcome.ok() && entry != mapped_.end()) mapped_.erase(entry);
  return outcome;
}

std::size_t Allocation::unmap_all() {
  for (const auto& [pointer, queue] : mapped_) enqueue_unmap({queue}, pointer);
  return std::exchange(mapped_, {}).size();
}

}  // namespace svmcheck
