#include "harness/testing/use_words.hpp"

#include "harness/testing/any_kind.hpp"

namespace svmcheck {

std::vector<UseWord> use_words() {
  std::vector<UseWord> words;
  for (const Kind* kind : all_kinds()) {
    words.push_back(
        {std::string(kind->name), std::string(kind->title), true, std::string(kind->claim.key), parts_of(*kind)});
  }
  const auto feature = [&](const char* name, const char* title, const char* claim = "") {
    words.push_back({name, title, false, claim, {name}});
  };
  feature("exec_info", "Pointers that a kernel gets through clSetKernelExecInfo");
  feature("images", "Images", "images");
  feature("rectangles", "Reads, writes and copies of rectangles");
  feature("migration", "Migration, prefetch and advice");
  feature("atomics", "Atomic operations in kernels");
  feature("immutable", "Immutable buffers");
  feature("out_of_order", "Out-of-order queues", "out_of_order_queues");
  feature("threads", "Calls from several host threads");
  feature("multi_device", "Several devices in one context");
  feature("failed_events", "User events that are set to an error");
  return words;
}

std::set<std::string> parts_of(const Kind& kind) {
  std::set<std::string> parts;
  const auto add = [&](bool has, const Kinds& part) {
    if (has) parts.emplace(part.front()->name);
  };
  const bool compound = kind.has(trait::sub_buffer) || kind.has(trait::copied | trait::host_allocated);
  if (!compound) parts.emplace(kind.name);
  if (!kind.base.empty()) parts.emplace(kind.base);
  add(kind.has(trait::sub_buffer), any::plain_sub_buffer);
  add(compound && kind.has(trait::copied), any::copied_buffer);
  add(compound && kind.has(trait::host_allocated), any::pinned_buffer);
  add((compound || kind.has(trait::unaligned)) && kind.has(trait::host_ptr), any::host_ptr_buffer);
  if (kind.has(trait::svm_calls) && (kind.flags & CL_MEM_SVM_ATOMICS) != 0) parts.emplace("atomics");
  return parts;
}

std::set<std::string> parts_as_helper(const Kind& kind) {
  std::set<std::string> parts = parts_of(kind);
  for (const Kind* plain : any::plain_buffer | any::copied_buffer) parts.erase(std::string(plain->name));
  return parts;
}

}  // namespace svmcheck
