// When memory may be made, freed, migrated, mapped and touched.
#include <fmt/format.h>

#include "harness/explore/model/rules.hpp"

namespace svmcheck::explore {

// All that was made in the old context is finished and released. The program's own memory stays.
void Model::change_context(const Step& step) {
  require_mode(step, Mode::two_devices, Mode::two_devices);
  require(step.mode == Mode::none || features_.second_device, "it needs a second device");
  require(!context_, "the context has been changed already");
  require(mappings_.empty(), "memory is still mapped");
  require_open_latch();
  for (auto& [id, memory] : objects_) memory.live = memory.live && is_plain(memory.kind) && !is_opaque(memory.kind);
  timeline_ = {};
  links_.clear();
  chasers_ = {};
  context_ = step.mode;
}

void Model::allocate(const Step& step) {
  const Kind* kind = step.kind;
  require(kind != nullptr, "it has no kind of memory");
  require(kind == &host_kind || is_allocatable(kind), "this kind is made of another, by 'view' or 'skew'");
  if (!features_.offers(kind)) throw Illegal(fmt::format("it needs {} memory", kind->name));
  require(!has_two_devices() || !kind->has(trait::one_device), "this kind belongs to one device");
  require(step.properties == 0 || (features_.opencl_3_0 && is_buffer(kind)), "properties need a buffer and OpenCL 3.0");
  require_room(step.size);
  require_open_latch();
  const Extent whole{step.id, 0, step.size};
  if (is_usm(kind)) on_host({all_usm, true});
  if (is_opaque(kind)) {
    require(step.mode == Mode::none && step.align + step.skew + step.properties == 0, "this kind takes only a size");
    // What the suites' kernels need of any kind.
    const Number alignment = has_address(kind) ? 8 : kind->has(trait::host_ptr) ? 4 : largest_type;
    objects_[step.id] = {step.id, kind, step.mode, whole, alignment, kind->has(trait::sub_buffer)};
    allocated_ += step.size;
    return;
  }
  const bool own_memory = is_plain(kind) || takes_host_ptr(kind);
  require_mode(step, Mode::read_only, takes_host_ptr(kind) ? Mode::host_no_access : Mode::write_only);
  require(step.mode == Mode::none || is_buffer(kind) || is_svm(kind) ||
              (kind == &host_kind && step.mode == Mode::read_only),
          "this kind has no access flags");
  require(step.align == 0 ||
              (std::has_single_bit(step.align) && (own_memory || (!is_buffer(kind) && step.align <= largest_type))),
          "this kind cannot have that alignment");
  const Number asked = step.align != 0 ? step.align : largest_type;
  require(step.skew == 0 || (own_memory && step.skew < asked), "this kind or alignment cannot have that skew");
  if (!is_direct(kind) && !takes_host_ptr(kind)) enqueue(step, {{whole, true}}, true);
  const Number alignment = step.skew != 0 ? Number{1} << std::countr_zero(step.skew) : asked;
  objects_[step.id] = {step.id, kind, step.mode, whole, alignment};
  allocated_ += step.size;
}

void Model::make_view(const Step& step) {
  const Object& parent = object(step.memory);
  require_mode(step, Mode::image, Mode::image);
  if (step.mode == Mode::image) {
    require(features_.images && threads_ == 1, "it needs images, and one thread");
    require(bears_image(parent) && step.offset == 0 && step.size % pixel_size == 0 && step.size <= 65536 * pixel_size,
            "an image view has at most 65536 whole pixels, from the start of a buffer with no access flags or address");
    on_host(use(parent, 0, step.size, true));
    objects_[step.id] = {.id = step.id,
                         .kind = &kind_named("buffer"),
                         .extent = part(parent.extent, 0, step.size),
                         .alignment = pixel_size,
                         .pixels = true};
    return;
  }
  const bool over_svm = is_coarse(parent.kind);
  if (over_svm) {
    require(step.offset == 0 && parent.mode == Mode::none, "a buffer over SVM starts at its base, and has no flags");
    require(!has_had_view(parent.id), "the allocation has had a buffer already");
    // Creating the buffer may read the allocation.
    on_host(use(parent, 0, parent.size(), true));
  } else {
    require(is_buffer(parent.kind) && !parent.sub_buffer, "only a buffer or coarse-grain SVM can have a view");
    require(step.offset % features_.base_alignment == 0, "the origin is not aligned as the device needs");
  }
  const Kind* kind = &kind_named(over_svm || parent.kind->has(trait::host_ptr) ? "use_host_ptr" : "buffer");
  const Number alignment = std::min(parent.alignment, Number{1} << std::countr_zero(step.offset | largest_type));
  const Extent extent = part(parent.extent, step.offset, step.size);
  objects_[step.id] = {step.id, kind, parent.mode, extent, alignment, !over_svm};
}

void Model::release(const Step& step) {
  if (step.memory == 0) {
    require(features_.svm && step == Step{.op = Op::free, .id = step.id}, "only clSVMFree is given NULL");
    return;
  }
  const Object& memory = is_image(step.memory) ? image(step.memory) : object(step.memory);
  require_mode(step, Mode::enqueued, Mode::enqueued);
  require(!is_plain(memory.kind) && !is_opaque(memory.kind), "memory of this kind lasts to the end");
  require_open_latch();
  const Access access = use(memory, 0, memory.size(), true);
  for (const auto& [id, other] : objects_) {
    require((other.sub_buffer && is_buffer(memory.kind)) || id == memory.id || other.extent.root != memory.id ||
                !other.live,
            "a buffer or an image still lies over it");
  }
  if (step.mode == Mode::enqueued) {
    require(is_svm(memory.kind), "only SVM can be freed by a command");
    require(!has_had_view(memory.id), "a buffer over it may not be gone yet");
    require(step.gated == 0, "it would release while the latch holds a command");
    enqueue(step, {access}, false);
  } else {
    require(step.after.empty() && step.gated == 0 && step.queue == 0, "it is no command");
    // A command keeps its buffers alive, but not those that it reaches by address.
    if (!is_buffer(memory.kind) || has_address(memory.kind)) on_host(access);
  }
  objects_.at(step.memory).live = false;
  std::erase_if(links_,
                [&](const auto& link) { return link.first.memory == memory.id || link.second.memory == memory.id; });
}

void Model::hand_over_or_migrate(const Step& step) {
  require(!step.list.empty(), "its list is empty");
  require_mode(step, Mode::to_host, Mode::discard);
  if (step.mode == Mode::discard) return discard(step);
  const Kind* first = object(step.list[0]).kind;
  if (step.op == Op::hand_over) {
    require(is_svm(first), "only SVM can be handed over");
  } else if (is_usm(first)) {
    require(step.list.size() == 1 && step.mode == Mode::to_host && step.size > 0 && step.offset == 0,
            "shared USM migrates alone, to the host, from its start and with a size");
  } else {
    require(is_buffer(first) ? step.offset + step.size == 0 : features_.opencl_2_1,
            "buffers migrate whole, and SVM needs OpenCL 2.1 to migrate");
  }
  part(object(step.list[0]).extent, step.offset, std::max<Number>(step.size, 1));
  std::vector<Access> accesses;
  for (const Id id : step.list) {
    const Object& memory = object(id);
    require(step.op == Op::hand_over || memory.kind->has(trait::migrates), "this kind does not migrate");
    require(is_buffer(memory.kind) == is_buffer(first) && is_svm(memory.kind) == is_svm(first), "the kinds differ");
    for (const Access& earlier : accesses) require(!earlier.extent.overlaps(memory.extent), "the list overlaps itself");
    accesses.push_back(use(memory, 0, memory.size(), true));
  }
  enqueue(step, accesses, false);
}

// A fill follows at once, so that no byte stays undefined.
void Model::discard(const Step& step) {
  const Object& memory = object(step.list[0]);
  require(memory.kind->has(trait::migrates | trait::fills) &&
              (is_buffer(memory.kind) || (is_svm(memory.kind) && features_.opencl_2_1)),
          "this kind does not migrate");
  require(step.list.size() == 1 && step.offset + step.size + step.again == 0 && step.queue != out_of_order_queue &&
              memory.extent.root == memory.id && !has_had_view(memory.id),
          "it discards one whole allocation that has no view, once, in an in-order queue");
  enqueue(step, {use(memory, 0, memory.size(), true)}, false);
}

void Model::map(const Step& step) {
  const Object& memory = object(step.memory);
  require_mode(step, Mode::read, Mode::invalidate, false);
  require(memory.kind->has(trait::maps), "this kind is not mapped");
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

}  // namespace svmcheck::explore
