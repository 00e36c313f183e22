#include "harness/explore/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace svmcheck::explore {
namespace {

constexpr Number largest_type = 128;
// The expected bytes take as much again, and a worker keeps under 256 MiB.
constexpr Number most_allocated = Number{72} << 20;

// Stands for the USM that is yet to be allocated: a kernel with indirect access counts as using that too.
constexpr Extent all_usm{};

void require(bool holds, const char* otherwise) {
  if (!holds) throw Illegal(otherwise);
}

void require_mode(const Step& step, Mode first, Mode last, bool optional = true) {
  require((optional && step.mode == Mode::none) || between(step.mode, first, last), "its mode is missing or wrong");
}

void require_host_access(const Object& memory, bool reads, bool writes) {
  require(memory.mode != Mode::host_no_access && !(reads && memory.mode == Mode::host_write_only) &&
              !(writes && memory.mode == Mode::host_read_only),
          "the buffer's flags forbid the host this access");
}

Extent part(const Extent& whole, Number offset, Number size) {
  require(size > 0 && offset + size <= whole.end - whole.begin, "the range is empty or out of bounds");
  return {whole.root, whole.begin + offset, whole.begin + offset + size};
}

bool is_aligned(const Object& memory, Number offset, Number alignment) {
  return memory.alignment >= alignment && offset % alignment == 0;
}

void require_apart(const Object& target, const Access& written, const Object& source, const Access& read) {
  require(target.id == source.id ? !written.extent.overlaps(read.extent) : !target.extent.overlaps(source.extent),
          "the source and the target overlap");
}

std::size_t set_of(Storage kind) { return is_svm(kind) ? 0 : is_usm(kind) ? 1 : 2; }

Box box_of(const Step& step, Number x, Number y, Number z, Number row_pitch, Number slice_pitch) {
  const Number row = row_pitch != 0 ? row_pitch : step.size;
  const Number slice = slice_pitch != 0 ? slice_pitch : row * step.rows;
  require(step.size > 0 && step.rows > 0 && step.slices > 0, "the rectangle is empty");
  require(row >= step.size && slice >= row * step.rows && slice % row == 0, "the pitches do not fit the rectangle");
  return {x + y * row + z * slice, row, slice, (step.slices - 1) * slice + (step.rows - 1) * row + step.size};
}

}  // namespace

Box target_box(const Step& step) { return box_of(step, step.offset, step.y, step.z, step.row_pitch, step.slice_pitch); }

Box source_box(const Step& step) {
  return box_of(step, step.source_offset, step.source_y, step.source_z, step.source_row_pitch, step.source_slice_pitch);
}

void Model::apply(const Step& step) {
  require(features_.opencl_1_2, "it needs OpenCL 1.2");
  require(step.id > last_id_, "labels must rise");
  require(steps_ < most_steps, "there are too many steps");
  require(step.queue != out_of_order_queue || features_.out_of_order, "it needs an out-of-order queue");
  require(step.queue != second_device_queue || context_ == Mode::two_devices, "its context has no second device");
  // One thread's gate would hold while another releases, and its indirect access reach what another allocates.
  require(threads_ == 1 || (step.gated + step.thread == 0 && step.op != Op::context && step.op != Op::allow),
          "threads that run at once have no gate, other thread, other context or indirect access");
  require(step.pieces == 0 || (step.again == 0 && step.size % (step.pieces * std::max<Number>(step.pattern, 1)) == 0),
          "its pieces must be of equal size, in whole patterns, and not repeated");
  for (const Id id : step.after) require(timeline_.has(id), "it waits for a step that is no earlier command");
  switch (step.op) {
    case Op::context:
      change_context(step);
      break;
    case Op::alloc:
      allocate(step);
      break;
    case Op::view:
      make_view(step);
      break;
    case Op::free:
      release(step);
      break;
    case Op::hand_over:
    case Op::migrate:
      hand_over_or_migrate(step);
      break;
    case Op::copy:
    case Op::rect:
      copy(step);
      break;
    case Op::fill:
      fill(step);
      break;
    case Op::map:
      map(step);
      break;
    case Op::unmap:
      unmap(step);
      break;
    case Op::store:
    case Op::look:
      touch(step);
      break;
    case Op::check:
      check(step);
      break;
    case Op::image:
      make_image(step);
      break;
    case Op::image_copy:
      copy_image(step);
      break;
    case Op::image_map:
      map_image(step);
      break;
    case Op::records:
      sum_records(step);
      break;
    case Op::mix:
      mix(step);
      break;
    case Op::atomic:
      update_atomically(step);
      break;
    case Op::link:
      link(step);
      break;
    case Op::declare:
    case Op::allow:
    case Op::forbid:
      declare(step);
      break;
    case Op::clone:
      clone(step);
      break;
    case Op::chase:
      chase(step);
      break;
    case Op::marker:
    case Op::barrier:
      enqueue(step, {}, false);
      break;
    case Op::wait:
    case Op::finish:
    case Op::open:
      synchronize(step);
      break;
  }
  last_id_ = step.id;
  ++steps_;
}

const Object& Model::object(Id id) const {
  const auto found = objects_.find(id);
  require(found != objects_.end() && found->second.live, "it names memory that was never made, or is freed");
  require(found->second.kind != Storage::image, "it cannot take an image");
  return found->second;
}

bool Model::has_had_view(Id id) const {
  return std::any_of(objects_.begin(), objects_.end(),
                     [&](const auto& other) { return other.first != id && other.second.extent.root == id; });
}

// One mapped byte makes the whole object mapped.
Access Model::use(const Object& memory, Number offset, Number size, bool writes) const {
  require(!writes || memory.kind != Storage::host || memory.mode != Mode::read_only, "its pages cannot be written");
  for (const auto& [id, mapping] : mappings_) {
    require(!objects_.at(mapping.memory).extent.overlaps(memory.extent) || (!writes && mapping.mode == Mode::read),
            "the memory is mapped");
  }
  return {part(memory.extent, offset, size), writes, memory.kind == Storage::host};
}

Access Model::use_in_kernel(const Object& memory, Number offset, Number size, bool reads, bool writes) const {
  require(memory.kind != Storage::host, "a kernel cannot reach ordinary host memory");
  require(!(reads && memory.mode == Mode::write_only) && !(writes && memory.mode == Mode::read_only),
          "the memory's flags forbid a kernel this access");
  Access access = use(memory, offset, size, writes);
  access.beside_host = is_fine(memory.kind);
  return access;
}

// A driver may run all queues as one, so any wait could be a wait for the gate; and a release is undefined.
void Model::require_open_gate() const {
  require(!timeline_.gate_shut(), "it waits, allocates or releases while the gate holds a command");
}

void Model::require_room(Number size) const {
  require(size > 0 && size <= features_.max_allocation, "the size is 0 or more than the device allows");
  require((allocated_ + size) * threads_ <= most_allocated, "the sequence allocates more than 72 MiB");
}

void Model::on_host(const Access& access) const {
  const std::vector<Id> races = timeline_.races(access);
  if (!races.empty())
    throw Illegal(fmt::format("the host has not waited for step {}", fmt::join(races, ", ")), races, true);
}

void Model::await_mapping(Id id) const {
  std::vector<Id> pending{id, mappings_.at(id).user};
  std::erase_if(pending, [&](Id each) { return each == 0 || timeline_.is_complete(each); });
  if (!pending.empty())
    throw Illegal("the host has not waited for the map, or for a transfer through it", pending, true);
}

void Model::enqueue(const Step& step, std::vector<Access> accesses, bool blocking, Id also_needs) {
  if (blocking) {
    require_open_gate();
    require(step.gated == 0, "it would block behind the gate for ever");
  }
  require(step.again + step.pieces == 0 || step.queue != out_of_order_queue,
          "its repeats would race in an out-of-order queue");
  Timeline::Command command = timeline_.place(step, std::move(accesses));
  const std::vector<Id> races = timeline_.races(command, also_needs);
  if (!races.empty()) throw Illegal(fmt::format("it races with step {}", fmt::join(races, ", ")), races);
  const bool keeps_contents = step.op == Op::map || step.op == Op::unmap || step.op == Op::hand_over ||
                              step.op == Op::check || (step.op == Op::migrate && step.mode != Mode::discard) ||
                              (step.op == Op::image_map && step.mode == Mode::read);
  for (const Access& access : command.accesses) {
    if (access.writes && !keeps_contents) forget_links(access.extent);
  }
  timeline_.add(std::move(command), step.gated != 0);
  const auto target = objects_.find(step.memory);
  const bool writes_buffer = has_field(step.op, "source") && step.op != Op::link && target != objects_.end() &&
                             (is_buffer(target->second.kind) || target->second.kind == Storage::image);
  if (blocking && (!writes_buffer || features_.blocking_writes_complete)) timeline_.complete(step.id);
}

void Model::forget_links(const Extent& extent) {
  std::erase_if(links_, [&](const auto& link) {
    return extent.overlaps({link.first.memory, link.first.offset, link.first.offset + link_size});
  });
}

// All that was made in the old context is finished and released. The program's own memory stays.
void Model::change_context(const Step& step) {
  require_mode(step, Mode::two_devices, Mode::two_devices);
  require(step.mode == Mode::none || features_.second_device, "it needs a second device");
  require(!context_, "the context has been changed already");
  require(mappings_.empty(), "memory is still mapped");
  require_open_gate();
  for (auto& [id, memory] : objects_) memory.live = memory.live && is_plain(memory.kind);
  timeline_ = {};
  links_.clear();
  chasers_ = {};
  context_ = step.mode;
}

void Model::allocate(const Step& step) {
  const Storage kind = step.kind;
  require(kind != Storage::none && kind != Storage::image, "it has no kind of memory");
  if (!features_.offers(kind)) throw Illegal(fmt::format("it needs {} memory", name_of(kind)));
  require(context_ != Mode::two_devices || (kind != Storage::device_address && kind <= Storage::usm_host),
          "this kind belongs to one device");
  require(step.properties == 0 || (features_.opencl_3_0 && is_buffer(kind)), "properties need a buffer and OpenCL 3.0");
  require_room(step.size);
  require_open_gate();
  const bool own_memory = is_plain(kind) || takes_host_ptr(kind);
  require_mode(step, Mode::read_only, takes_host_ptr(kind) ? Mode::host_no_access : Mode::write_only);
  require(step.mode == Mode::none || is_buffer(kind) || is_svm(kind) ||
              (kind == Storage::host && step.mode == Mode::read_only),
          "this kind has no access flags");
  require(step.align == 0 ||
              (std::has_single_bit(step.align) && (own_memory || (!is_buffer(kind) && step.align <= largest_type))),
          "this kind cannot have that alignment");
  const Number asked = step.align != 0 ? step.align : largest_type;
  require(step.skew == 0 || (own_memory && step.skew < asked), "this kind or alignment cannot have that skew");
  if (is_usm(kind)) on_host({all_usm, true});
  const Extent whole{step.id, 0, step.size};
  if (!is_direct(kind) && !takes_host_ptr(kind)) enqueue(step, {{whole, true}}, true);
  const Number alignment = step.skew != 0 ? Number{1} << std::countr_zero(step.skew) : asked;
  objects_[step.id] = {step.id, kind, step.mode, whole, alignment};
  allocated_ += step.size;
}

void Model::make_view(const Step& step) {
  const Object& parent = object(step.memory);
  const bool over_svm = parent.kind == Storage::svm_coarse;
  if (over_svm) {
    require(step.offset == 0 && parent.mode == Mode::none, "a buffer over SVM starts at its base, and has no flags");
    require(!has_had_view(parent.id), "the allocation has had a buffer already");
    // Creating the buffer may read the allocation.
    on_host(use(parent, 0, parent.size(), true));
  } else {
    require(is_buffer(parent.kind) && !parent.sub_buffer, "only a buffer or coarse-grain SVM can have a view");
    require(step.offset % features_.base_alignment == 0, "the origin is not aligned as the device needs");
  }
  const Storage kind = over_svm || parent.kind == Storage::use_host_ptr ? Storage::use_host_ptr : Storage::buffer;
  const Number alignment = std::min(parent.alignment, Number{1} << std::countr_zero(step.offset | largest_type));
  const Extent extent = part(parent.extent, step.offset, step.size);
  objects_[step.id] = {step.id, kind, parent.mode, extent, alignment, !over_svm};
}

void Model::release(const Step& step) {
  if (step.memory == 0) {
    require(features_.svm_coarse && step == Step{.op = Op::free, .id = step.id}, "only clSVMFree is given NULL");
    return;
  }
  const bool is_image = objects_.contains(step.memory) && objects_.at(step.memory).kind == Storage::image;
  const Object& memory = is_image ? image(step.memory) : object(step.memory);
  require_mode(step, Mode::enqueued, Mode::enqueued);
  require(!is_plain(memory.kind), "the program's own memory lasts to the end");
  require_open_gate();
  const Access access = use(memory, 0, memory.size(), true);
  for (const auto& [id, other] : objects_) {
    require((other.sub_buffer && is_buffer(memory.kind)) || id == memory.id || other.extent.root != memory.id ||
                !other.live,
            "a buffer or an image still lies over it");
  }
  if (step.mode == Mode::enqueued) {
    require(is_svm(memory.kind), "only SVM can be freed by a command");
    require(!has_had_view(memory.id), "a buffer over it may not be gone yet");
    require(step.gated == 0, "it would release while the gate holds a command");
    enqueue(step, {access}, false);
  } else {
    require(step.after.empty() && step.gated == 0 && step.queue == 0, "it is no command");
    // A command keeps its buffers alive, but not those that it reaches by address.
    if (!is_buffer(memory.kind) || memory.kind == Storage::device_address) on_host(access);
  }
  objects_.at(step.memory).live = false;
  std::erase_if(links_,
                [&](const auto& link) { return link.first.memory == memory.id || link.second.memory == memory.id; });
}

void Model::hand_over_or_migrate(const Step& step) {
  require(!step.list.empty(), "its list is empty");
  require_mode(step, Mode::to_host, Mode::discard);
  if (step.mode == Mode::discard) return discard(step);
  const Storage first = object(step.list[0]).kind;
  if (step.op == Op::hand_over) {
    require(is_svm(first), "only SVM can be handed over");
  } else if (first == Storage::usm_shared) {
    require(step.list.size() == 1 && step.mode == Mode::to_host && step.size > 0 && step.offset == 0,
            "shared USM migrates alone, to the host, from its start and with a size");
  } else {
    require(is_buffer(first) || is_svm(first), "this kind does not migrate");
    require(is_buffer(first) ? step.offset + step.size == 0 : features_.opencl_2_1,
            "buffers migrate whole, and SVM needs OpenCL 2.1 to migrate");
  }
  part(object(step.list[0]).extent, step.offset, std::max<Number>(step.size, 1));
  std::vector<Access> accesses;
  for (const Id id : step.list) {
    const Object& memory = object(id);
    require(is_buffer(memory.kind) == is_buffer(first) && is_svm(memory.kind) == is_svm(first), "the kinds differ");
    for (const Access& earlier : accesses) require(!earlier.extent.overlaps(memory.extent), "the list overlaps itself");
    accesses.push_back(use(memory, 0, memory.size(), true));
  }
  enqueue(step, accesses, false);
}

// A fill follows at once, so that no byte stays undefined.
void Model::discard(const Step& step) {
  const Object& memory = object(step.list[0]);
  require(is_buffer(memory.kind) || (is_svm(memory.kind) && features_.opencl_2_1), "this kind does not migrate");
  require(step.list.size() == 1 && step.offset + step.size + step.again == 0 && step.queue != out_of_order_queue &&
              memory.extent.root == memory.id && !has_had_view(memory.id),
          "it discards one whole allocation that has no view, once, in an in-order queue");
  enqueue(step, {use(memory, 0, memory.size(), true)}, false);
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
    require(usm ? !is_svm(target.kind) && !is_svm(source.kind) : features_.svm_coarse, "no call makes this copy");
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
  if (target.kind == Storage::host || (through_host && !is_buffer(target.kind))) on_host(written);
  if (source.kind == Storage::host || (through_host && !is_buffer(source.kind))) on_host(read);
  enqueue(step, {written, read}, step.blocking != 0);
}

void Model::fill(const Step& step) {
  const Object& memory = object(step.memory);
  require(!is_plain(memory.kind), "filling the program's own memory is not settled");
  require(std::has_single_bit(step.pattern) && step.size % step.pattern == 0 && step.offset % step.pattern == 0 &&
              is_aligned(memory, step.offset, step.pattern),
          "the pattern must be a power of two that divides the address and the size");
  enqueue(step, {use(memory, step.offset, step.size, true)}, false);
}

void Model::map(const Step& step) {
  const Object& memory = object(step.memory);
  require_mode(step, Mode::read, Mode::invalidate, false);
  require(is_buffer(memory.kind) || is_svm(memory.kind), "this kind is not mapped");
  const bool writes = step.mode != Mode::read;
  require_host_access(memory, step.mode == Mode::read || step.mode == Mode::read_write, writes);
  require(step.again == 0 || step.blocking != 0, "only a blocking map is repeated");
  const Extent extent = part(memory.extent, step.offset, step.size);
  for (const auto& [id, other] : mappings_) {
    if (!objects_.at(other.memory).extent.overlaps(memory.extent)) continue;
    const bool both_read = !writes && other.mode == Mode::read;
    require(other.memory == memory.id || (both_read && is_buffer(objects_.at(extent.root).kind)),
            "the memory is mapped through another object");
    require(
        !other.extent.overlaps(extent) || (both_read && is_buffer(memory.kind) && other.extent.begin != extent.begin),
        "the region is mapped already");
  }
  enqueue(step, {{extent, writes}}, step.blocking != 0);
  if (step.mode == Mode::invalidate) forget_links(extent);
  mappings_[step.id] = {memory.id, step.mode, extent, step.mode == Mode::invalidate, step.queue};
}

void Model::unmap(const Step& step) {
  const auto mapping = mappings_.find(step.memory);
  require(mapping != mappings_.end(), "it names no open map");
  require(!mapping->second.undefined, "the invalidated region was not overwritten");
  require((step.queue == second_device_queue) == (mapping->second.queue == second_device_queue),
          "it was mapped through the other device");
  if (mapping->second.user != 0) await_mapping(step.memory);
  enqueue(step, {{mapping->second.extent, mapping->second.mode != Mode::read}}, false, step.memory);
  mappings_.erase(mapping);
}

void Model::touch(const Step& step) {
  const bool writes = step.op == Op::store;
  Extent extent;
  if (const auto found = mappings_.find(step.memory); found != mappings_.end()) {
    Mapping& mapping = found->second;
    extent = part(mapping.extent, step.offset, step.size);
    require(!writes || mapping.mode != Mode::read, "the map is for reading");
    require_host_access(objects_.at(mapping.memory), !writes, writes);
    require(!mapping.undefined || (writes && step.size == mapping.extent.end - mapping.extent.begin),
            "an invalidated region must first be overwritten whole");
    await_mapping(step.memory);
    mapping.undefined = false;
  } else {
    const Object& memory = object(step.memory);
    require(is_direct(memory.kind), "the host reaches this kind only through a map or a copy");
    extent = use(memory, step.offset, step.size, writes).extent;
    on_host({extent, writes, true, true});
  }
  if (writes) forget_links(extent);
}

void Model::check(const Step& step) {
  const Object& memory = object(step.memory);
  require(memory.kind != Storage::host, "ordinary host memory is checked by 'look'");
  require(step.skew < largest_type, "the skew is too large");
  require_host_access(memory, true, false);
  require_mode(step, Mode::in_place, Mode::in_place);
  const bool in_place = step.mode == Mode::in_place;
  const Access access = use(memory, step.offset, step.size, in_place);
  if (in_place) {
    require(memory.kind == Storage::use_host_ptr && memory.extent.root == memory.id && step.skew == 0,
            "only a buffer over host memory is read in place");
    on_host(access);
  }
  enqueue(step, {access}, true);
}

Box pixel_box(const Step& step, const Object& image) {
  const Number row = image.row_size();
  require((step.offset + step.size) * pixel_size <= row && step.y + step.rows <= image.rows &&
              step.z + step.slices <= image.slices,
          "the region is out of bounds");
  const Step bytes{.size = step.size * pixel_size, .rows = step.rows, .slices = step.slices};
  return box_of(bytes, step.offset * pixel_size, step.y, step.z, row, row * image.rows);
}

Box host_box(const Step& step) {
  require(step.row_pitch % pixel_size == 0, "the row pitch is no multiple of a pixel");
  const Step bytes{.size = step.size * pixel_size, .rows = step.rows, .slices = step.slices};
  Box box = box_of(bytes, step.source_offset, 0, 0, step.row_pitch, step.slice_pitch);
  box.length = box.slice_pitch * step.slices;
  return box;
}

const Object& Model::image(Id id) const {
  const auto found = objects_.find(id);
  require(found != objects_.end() && found->second.live && found->second.kind == Storage::image,
          "it names an image that was never made, or is freed");
  return found->second;
}

void Model::make_image(const Step& step) {
  require(features_.images, "it needs images");
  require(std::max({step.size, step.rows, step.slices}) <= 2048, "not every device has images that large");
  require(step.slices > 1 || step.slice_pitch == 0, "only a 3D image has a slice pitch");
  const Number on_the_host = host_box(step).length;
  require_room(on_the_host);
  require_open_gate();
  Extent extent{step.id, 0, step.size * pixel_size * step.rows * step.slices};
  if (step.memory != 0) {
    const Object& parent = object(step.memory);
    require(between(parent.kind, Storage::buffer, Storage::alloc_copy_host_ptr) && !parent.sub_buffer &&
                parent.mode == Mode::none,
            "an image lies only over a whole buffer that has no access flags, and memory of its own");
    require(step.kind == Storage::none && step.rows * step.slices == 1 && step.row_pitch == 0,
            "an image over a buffer has one row, and no kind or pitch");
    const Access access = use(parent, 0, extent.end, true);
    on_host(access);
    extent = access.extent;
  } else {
    require(takes_host_ptr(step.kind), "an image is made from host memory");
    allocated_ += on_the_host;
  }
  objects_[step.id] = {
      .id = step.id, .kind = Storage::image, .extent = extent, .rows = step.rows, .slices = step.slices};
}

void Model::copy_image(const Step& step) {
  const bool reads = !objects_.contains(step.memory) || objects_.at(step.memory).kind != Storage::image;
  const Object& pixels = image(reads ? step.source : step.memory);
  const Object& host = object(reads ? step.memory : step.source);
  require(host.kind == Storage::host && is_aligned(host, step.source_offset, pixel_size),
          "an image is read and written through ordinary host memory that is aligned to a pixel");
  require(pixels.slices > 1 || step.slice_pitch == 0, "only a 3D image has a slice pitch");
  const Box region = pixel_box(step, pixels);
  const Access in_image = use(pixels, region.start, region.length, !reads);
  const Access in_host = use(host, step.source_offset, host_box(step).length, reads);
  on_host(in_host);
  enqueue(step, {in_image, in_host}, step.blocking != 0);
}

// The map blocks, and the step's event is that of the unmap, which does not.
void Model::map_image(const Step& step) {
  require_mode(step, Mode::read, Mode::invalidate, false);
  const Object& pixels = image(step.memory);
  const Box region = pixel_box(step, pixels);
  require_open_gate();
  enqueue(step, {use(pixels, region.start, region.length, true)}, false);
}

void Model::mix(const Step& step) {
  require_mode(step, Mode::overwrite, Mode::overwrite);
  const Object& target = object(step.memory);
  std::vector accesses{use_in_kernel(target, step.offset, step.size, step.mode != Mode::overwrite, true)};
  if (step.source != 0) {
    accesses.push_back(use_in_kernel(object(step.source), step.source_offset, step.size, true, false));
    require_apart(target, accesses[0], object(step.source), accesses[1]);
  }
  require(step.source != 0 || step.source_offset == 0, "it has an offset into no source");
  for (Access& access : accesses) access.after_host = access.beside_host;
  enqueue(step, accesses, false);
}

void Model::sum_records(const Step& step) {
  const Object& memory = object(step.memory);
  require(features_.wide_pointers, "it needs 64-bit pointers");
  require(is_aligned(memory, step.offset, 16) && step.size % record_size == 0,
          "it takes records of 48 bytes, aligned to 16");
  enqueue(step, {use_in_kernel(memory, step.offset, step.size, true, true)}, false);
}

void Model::update_atomically(const Step& step) {
  require(features_.device_atomics, "it needs the atomics of OpenCL C 2.0, with device scope");
  require_mode(step, Mode::add, Mode::flag, false);
  const Object& memory = object(step.memory);
  require(is_aligned(memory, step.offset, 4) && step.size % 8 == 0, "it takes aligned pairs of 4-byte words");
  require(memory.kind != Storage::svm_system && !is_usm(memory.kind), "atomics on this kind are optional");
  enqueue(step, {use_in_kernel(memory, step.offset, step.size, true, true)}, false);
}

void Model::link(const Step& step) {
  require_mode(step, Mode::by_kernel, Mode::by_kernel);
  const Object& memory = object(step.memory);
  const Object& target = object(step.source);
  require(features_.wide_pointers, "it needs 64-bit pointers");
  require(has_address(memory.kind) && has_address(target.kind), "links join memory that has an address");
  require(is_aligned(memory, step.offset, 8), "a link is aligned to 8 bytes");
  part(target.extent, step.source_offset, 1);
  if (step.mode == Mode::by_kernel) {
    enqueue(step,
            {use_in_kernel(memory, step.offset, link_size, false, true),
             use_in_kernel(target, step.source_offset, 1, false, false)},
            false);
  } else if (is_direct(memory.kind)) {
    require(step.after.empty() && step.gated == 0 && step.queue == 0, "it is no command");
    const Extent extent = use(memory, step.offset, link_size, true).extent;
    on_host({extent, true, true});
    forget_links(extent);
  } else {
    enqueue(step, {use(memory, step.offset, link_size, true)}, true);
  }
  links_[{step.memory, step.offset}] = {step.source, step.source_offset};
}

void Model::declare(const Step& step) {
  Chaser chaser = chasers_.at(step.kernel).value_or(Chaser{});
  if (step.op != Op::declare) {
    require((is_usm(step.kind) || step.kind == Storage::svm_system) && features_.offers(step.kind),
            "it needs USM or system SVM");
    chaser.allowed.erase(step.kind);
    if (step.op == Op::allow) chaser.allowed.insert(step.kind);
    if (step.kind == Storage::svm_system) chaser.system_forbidden = step.op == Op::forbid;
  } else {
    require(!step.list.empty(), "its list is empty");
    const Storage first = object(step.list[0]).kind;
    require(is_svm(first) || step.offset + step.pad == 0, "only SVM is declared by inner pointers");
    for (const Id id : step.list) {
      const Storage kind = object(id).kind;
      require(has_address(kind) && kind != Storage::svm_system && set_of(kind) == set_of(first),
              "a list holds SVM, USM or device addresses, and only one of them");
    }
    chaser.sets.at(set_of(first)) = step.list;
  }
  chasers_.at(step.kernel) = chaser;
}

void Model::clone(const Step& step) {
  require(features_.opencl_2_1, "it needs OpenCL 2.1");
  require(step.key < kernel_slots && has_chaser(step.key) && !has_chaser(step.kernel),
          "it copies a kernel that exists to one that does not");
  const Chaser original = chasers_.at(step.key).value_or(Chaser{});
  if (original.argument != 0) object(original.argument);
  for (const std::vector<Id>& set : original.sets) {
    for (const Id id : set) object(id);
  }
  chasers_.at(step.kernel) = original;
}

std::vector<Place> Model::path(Place head, Number hops) const {
  std::vector places{head};
  while (places.size() <= hops && links_.contains(places.back())) places.push_back(links_.at(places.back()));
  return places;
}

bool Model::reaches(Number kernel, Id memory) const {
  const Storage kind = objects_.at(memory).kind;
  const std::optional<Chaser>& chaser = chasers_.at(kernel);
  if (kind == Storage::svm_system) return !chaser || !chaser->system_forbidden;
  if (!chaser) return false;
  const std::vector<Id>& set = chaser->sets.at(set_of(kind));
  return chaser->allowed.contains(kind) || std::find(set.begin(), set.end(), memory) != set.end();
}

void Model::chase(const Step& step) {
  require_mode(step, Mode::relink, Mode::relink);
  const bool relinks = step.mode == Mode::relink;
  const std::vector<Place> places = path({object(step.memory).id, step.offset}, step.hops);
  require(step.hops > 0 && places.size() == step.hops + 1, "there are not that many links to follow");
  require(!relinks || step.size + step.again == 0, "a relink has no size, and is not repeated");
  std::vector<Access> accesses;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto [id, offset] = places[i];
    require((id == step.memory && object(id).kind != Storage::svm_system) || reaches(step.kernel, id),
            "the kernel would reach memory that is not declared");
    if (i < step.hops) {
      accesses.push_back(use_in_kernel(object(id), offset, link_size, true, relinks && i == 0));
    } else if (!relinks) {
      const Access written = use_in_kernel(object(id), offset, step.size, true, true);
      for (const Access& link : accesses) require(!link.extent.overlaps(written.extent), "it overwrites its own path");
      accesses.push_back(written);
    }
  }
  Chaser chaser = chasers_.at(step.kernel).value_or(Chaser{});
  if (!chaser.allowed.empty()) accesses.push_back({all_usm});
  // The driver may fetch all that is declared, whether the kernel goes there or not.
  for (const auto& [id, memory] : objects_) {
    if (!has_address(memory.kind) || memory.kind == Storage::svm_system || !reaches(step.kernel, id)) continue;
    const std::vector<Id>& set = chaser.sets.at(set_of(memory.kind));
    if (!memory.live && std::find(set.begin(), set.end(), id) == set.end()) continue;
    accesses.push_back(use_in_kernel(object(id), 0, 1, false, false));
    accesses.back().extent.end = 0;
  }
  enqueue(step, accesses, false);
  if (relinks) links_[places.front()] = places.back();
  chaser.argument = step.memory;
  chasers_.at(step.kernel) = chaser;
}

void Model::synchronize(const Step& step) {
  if (step.op == Op::open) {
    require(timeline_.gate_shut(), "no command waits for the gate");
    return timeline_.open();
  }
  require_open_gate();
  if (step.op == Op::finish) return timeline_.finish(step.queue);
  require(!step.after.empty(), "it waits for nothing");
  for (const Id id : step.after) timeline_.complete(id);
}

std::string objection_to(const Sequence& sequence, const Features& features) {
  Model model(features, sequence.threads);
  for (const Step& step : sequence.steps) {
    try {
      model.apply(step);
    } catch (const Illegal& illegal) {
      return fmt::format("step {} ({}): {}", step.id, name_of(step.op), illegal.what());
    }
  }
  return "";
}

bool append_in_order(Model& model, std::vector<Step>& steps, Step step) {
  // A step has the host wait once at most, and a command is ordered by one more wait list.
  for (int attempt = 0; attempt < 3; ++attempt) {
    try {
      model.apply(step);
      steps.push_back(step);
      return true;
    } catch (const Illegal& illegal) {
      if (illegal.races.empty()) return false;
      if (!illegal.by_host) {
        step.after.insert(step.after.end(), illegal.races.begin(), illegal.races.end());
      } else if (!append_in_order(model, steps, {.op = Op::wait, .id = step.id - 1, .after = illegal.races})) {
        return false;
      }
    }
  }
  return false;
}

}  // namespace svmcheck::explore
