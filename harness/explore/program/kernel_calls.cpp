// The calls that prepare and launch kernels.
#include "harness/explore/program/lowering.hpp"

namespace svmcheck::explore {

// `value` begins with the kernel and the argument's index.
void Lowering::set_argument(const Step& step, const char* function, const Arguments& value) {
  const Arguments given(value.begin() + 2, value.end());
  if (std::exchange(arguments_[value[0].text][value[1].number], given) != given || step.keep == 0)
    call(function, value);
}

void Lowering::set_pointer(const Step& step, const Argument& kernel, Number index, Id id, Number offset) {
  const Kind* kind = object(id).kind;
  const char* function = is_usm(kind)                                 ? "clSetKernelArgMemPointerINTEL"
                         : kind->family() == Family::device_addresses ? "clSetKernelArgDevicePointerEXT"
                                                                      : "clSetKernelArgSVMPointer";
  set_argument(step, function, {kernel, number(index), address(id, offset)});
}

void Lowering::set_numbers(const Step& step, const Argument& kernel, Number index,
                           std::initializer_list<Number> values) {
  for (const Number value : values)
    set_argument(step, "clSetKernelArg",
                 {kernel, number(index++), size_of("cl_uint"), list_of("cl_uint", {number(value)})});
}

// Two arguments: a buffer and an offset, or an inner pointer and 0. A buffer with an address takes turns.
void Lowering::set_memory(const Step& step, const Argument& kernel, Number index, Id id, Number offset) {
  const Kind* kind = object(id).kind;
  const bool by_pointer = has_address(kind) && (!is_buffer(kind) || step.key % 2 == 0);
  if (by_pointer)
    set_pointer(step, kernel, index, id, offset);
  else
    set_argument(step, "clSetKernelArg",
                 {kernel, number(index), size_of("cl_mem"), list_of("cl_mem", {variable(name(id))})});
  set_numbers(step, kernel, index + 1, {by_pointer ? 0 : offset});
}

void Lowering::launch(const Step& step, const Argument& kernel) {
  const std::string group = kernel.text + "_group";
  if (!program_.variables.contains(group)) assign("size_t", group, "group_size", {kernel});
  enqueue(step, "clEnqueueNDRangeKernel",
          {kernel, number(1), null(), list_of("size_t", {number(work_items)}), list_of("size_t", {variable(group)})});
}

void Lowering::mix(const Step& step) {
  if (object(step.memory).pixels || (step.source != 0 && object(step.source).pixels)) return mix_pixels(step);
  const Argument mixer = kernel("mix_bytes", step.kernel);
  const Number overwrite = step.mode == Mode::overwrite ? 1 : 0;
  set_memory(step, mixer, 0, step.memory, step.offset);
  if (step.source != 0) {
    set_memory(step, mixer, 2, step.source, step.source_offset);
  } else {
    // Whether NULL may be set as an SVM pointer is not settled; as a buffer it may.
    set_argument(step, "clSetKernelArg", {mixer, number(2), size_of("cl_mem"), null()});
    set_numbers(step, mixer, 3, {0});
  }
  set_numbers(step, mixer, 4, {step.size, step.key, overwrite});
  if (step.mode == Mode::unlaunched) return;
  launch(step, mixer);
  expect_mixed(step, {step.memory, step.offset}, step.source != 0 ? expected(step.source, step.source_offset) : null());
}

void Lowering::expect_mixed(const Step& step, const Place& place, const Argument& source) {
  const Extent changed = extent(place.memory, place.offset, step.size);
  effect(step, changed, "model_mix",
         {expected(changed), source, number(step.size), number(step.key), number(step.mode == Mode::overwrite ? 1 : 0)},
         step.again + 1);
}

void Lowering::sum_records(const Step& step) {
  const Argument summer = kernel("sum_records", 0);
  set_memory(step, summer, 0, step.memory, step.offset);
  set_numbers(step, summer, 2, {step.size / record_size, step.key});
  launch(step, summer);
  const Extent changed = extent(step.memory, step.offset, step.size);
  effect(step, changed, "model_records", {expected(changed), number(step.size / record_size), number(step.key)});
}

void Lowering::update_atomically(const Step& step) {
  const Argument updater = kernel("update_words", 0);
  const Number operation = static_cast<Number>(step.mode) - static_cast<Number>(Mode::add);
  set_memory(step, updater, 0, step.memory, step.offset);
  set_numbers(step, updater, 2, {step.size / 8, operation, step.key});
  launch(step, updater);
  const Extent changed = extent(step.memory, step.offset, step.size);
  effect(step, changed, "model_update",
         {expected(changed), number(step.size / 8), number(operation), number(step.key)});
}

void Lowering::link(const Step& step) {
  const Argument target = address(step.source, step.source_offset);
  if (step.mode == Mode::by_kernel) {
    const Argument tier = kernel("tie_link", 0);
    set_pointer(step, tier, 0, step.memory, step.offset);
    set_pointer(step, tier, 1, step.source, step.source_offset);
    launch(step, tier);
  } else if (timeline().has(step.id)) {
    call("store_link", {stage(step, link_size), target});
    upload(step, end(step.memory, step.offset), link_size);
  } else {
    call("store_link", {address(step.memory, step.offset), target});
  }
  expect_link(step, target);
}

void Lowering::expect_link(const Step& step, const Argument& target) {
  const Extent changed = extent(step.memory, step.offset, link_size);
  effect(step, changed, "store_link", {expected(changed), target});
}

void Lowering::declare(const Step& step) {
  const Kind* kind = object(step.list[0]).kind;
  Argument list = pointers(step.list, step.offset);
  list.number = step.pad;
  const Argument size = size_of("void *", step.list.size() + step.pad);
  if (step.edge != 0) {
    const Argument at_edge = variable(named("list", step.id));
    assign(bytes_type, at_edge.text, "host_memory", {size, size_of("void *"), number(0)});
    call("memcpy", {at_edge, std::exchange(list, at_edge), size});
  }
  call("clSetKernelExecInfo", {kernel("chase_links", step.kernel), spelled(kind->declared_by), size, list});
  feature();
}

void Lowering::allow(const Step& step) {
  call("clSetKernelExecInfo", {kernel("chase_links", step.kernel), spelled(step.kind->reached_by), size_of("cl_bool"),
                               list_of("cl_bool", {truth(step.op == Op::allow)})});
  feature();
}

void Lowering::clone(const Step& step) {
  const Argument original = kernel("chase_links", step.key);
  const std::string& copy = clones_[named("chase_links", step.kernel) + suffix_] = named("clone", step.id);
  if (is_new(copy, "clReleaseKernel")) assign("cl_kernel", copy, "clCloneKernel", {original});
  feature();
  arguments_[copy] = arguments_[original.text];
}

void Lowering::chase(const Step& step, const Place& last) {
  const Argument chaser = kernel("chase_links", step.kernel);
  set_pointer(step, chaser, 0, step.memory, step.offset);
  set_numbers(step, chaser, 1, {step.hops, step.size, step.key});
  launch(step, chaser);
  if (step.mode == Mode::relink) return expect_link(step, address(last.memory, last.offset));
  expect_mixed(step, last, null());
}

}  // namespace svmcheck::explore
