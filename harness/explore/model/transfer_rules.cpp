// When memory may be copied, filled and read.
#include "harness/explore/model/rules.hpp"

namespace svmcheck::explore {

Box target_box(const Step& step) { return box_of(step, step.offset, step.y, step.z, step.row_pitch, step.slice_pitch); }

Box source_box(const Step& step) {
  return box_of(step, step.source_offset, step.source_y, step.source_z, step.source_row_pitch, step.source_slice_pitch);
}

// What a map of a buffer returned is host memory, which programs use for its speed.
void Model::copy_through_map(const Step& step) {
  const bool to_map = mappings_.contains(step.memory);
  const Id id = to_map ? step.memory : step.source;
  Mapping& mapping = mappings_.at(id);
  const Object& other = object(to_map ? step.source : step.memory);
  require(step.op == Op::copy && is_buffer(objects_.at(mapping.extent.root).kind) &&
              (is_buffer(other.kind) || is_svm(other.kind)) && other.extent.root != mapping.extent.root,
          "a buffer's map is copied to and from another buffer or SVM");
  require(!mapping.undefined, "an invalidated region must first be overwritten whole");
  require(!to_map || mapping.mode != Mode::read, "the map is for reading");
  require_host_access(objects_.at(mapping.memory), !to_map, to_map);
  require_host_access(other, to_map, !to_map);
  const Extent mapped = part(mapping.extent, to_map ? step.offset : step.source_offset, step.size);
  const Access access = use(other, to_map ? step.source_offset : step.offset, step.size, !to_map);
  await_mapping(id);
  enqueue(step, {access}, step.blocking != 0);
  if (to_map) forget_links(mapped);
  mapping.user = step.id;
}

void Model::copy(const Step& step) {
  if (mappings_.contains(step.memory) || mappings_.contains(step.source)) return copy_through_map(step);
  const Object& target = object(step.memory);
  const Object& source = object(step.source);
  if (is_buffer(target.kind) && is_buffer(source.kind)) {
    require(step.blocking == 0, "a copy between buffers cannot block");
  } else if (is_buffer(target.kind) || is_buffer(source.kind)) {
    const bool writes = is_buffer(target.kind);
    require(is_direct((writes ? source : target).kind), "a buffer is read and written through host pointers only");
    require_host_access(writes ? target : source, !writes, writes);
  } else {
    require(step.op == Op::copy, "a rectangle needs a buffer");
    const bool usm = is_usm(target.kind) || is_usm(source.kind);
    require(usm ? !is_svm(target.kind) && !is_svm(source.kind) : features_.svm, "no call makes this copy");
  }
  const bool flat = step.op == Op::copy;
  const Box to = flat ? Box{step.offset, 0, 0, step.size} : target_box(step);
  const Box from = flat ? Box{step.source_offset, 0, 0, step.size} : source_box(step);
  const Access written = use(target, to.start, to.length, true);
  const Access read = use(source, from.start, from.length, false);
  require_apart(target, written, source, read);
  if (!flat && target.extent.root == source.extent.root) {
    require(to.row_pitch == from.row_pitch && to.slice_pitch == from.slice_pitch,
            "rectangles of one buffer need the same pitches");
    // The specification's test for overlap has changed, and its versions agree only on these.
    require(target.id == source.id && std::max(step.offset, step.source_offset) + step.size <= to.row_pitch &&
                (std::max(step.y, step.source_y) + step.rows) * to.row_pitch <= to.slice_pitch,
            "rectangles of one buffer must not wrap around a row or a slice");
  }
  // A host pointer may not be used, even by another command, until the transfer that has it is complete.
  const bool through_host = is_buffer(target.kind) != is_buffer(source.kind);
  if (target.kind == &host_kind || (through_host && !is_buffer(target.kind))) on_host(written);
  if (source.kind == &host_kind || (through_host && !is_buffer(source.kind))) on_host(read);
  enqueue(step, {written, read}, step.blocking != 0);
}

void Model::fill(const Step& step) {
  const Object& memory = object(step.memory);
  require_mode(step, Mode::zero, Mode::other_end);
  require(memory.kind->has(trait::fills), "filling this kind is not settled");
  require(std::has_single_bit(step.pattern) && step.size % step.pattern == 0 && step.offset % step.pattern == 0 &&
              is_aligned(memory, step.offset, step.pattern),
          "the pattern must be a power of two that divides the address and the size");
  enqueue(step, {use(memory, step.offset, step.size, true)}, false);
}

void Model::check(const Step& step) {
  const Object& memory = object(step.memory);
  require(memory.kind != &host_kind, "ordinary host memory is checked by 'look'");
  require(step.skew < largest_type, "the skew is too large");
  require_host_access(memory, true, false);
  require_mode(step, Mode::in_place, Mode::in_place);
  const bool in_place = step.mode == Mode::in_place;
  const Access access = use(memory, step.offset, step.size, in_place);
  if (in_place) {
    require(
        memory.kind->has(trait::host_ptr) && !memory.sub_buffer && memory.extent.root == memory.id && step.skew == 0,
        "only a buffer over host memory is read in place");
    on_host(access);
  }
  enqueue(step, {access}, true);
}

}  // namespace svmcheck::explore
