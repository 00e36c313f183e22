// Turns each call that enqueues a command into a step of the model.
#include <set>
#include <utility>

#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/history/turn.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history {
namespace {

// Invalid calls pass numbers whose sums wrap. The functions here answer those with an empty span.
bool plausible(const Span& shape) {
  return std::max({shape.offset, shape.width, shape.row_pitch, shape.slice_pitch}) < size_t{1} << 40 &&
         std::max(shape.rows, shape.slices) < size_t{1} << 20 && std::min({shape.width, shape.rows, shape.slices}) > 0;
}

Span rectangle(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  if (origin == nullptr || region == nullptr || std::max(origin[1], origin[2]) >= size_t{1} << 20) return {};
  if (row_pitch == 0) row_pitch = region[0];
  if (slice_pitch == 0) slice_pitch = region[1] * row_pitch;
  Span shape{nullptr, origin[0], region[0], region[1], row_pitch, region[2], slice_pitch};
  if (!plausible(shape) || row_pitch < region[0] || slice_pitch < region[1] * row_pitch) return {};
  shape.offset += origin[1] * row_pitch + origin[2] * slice_pitch;
  return shape;
}

Span run_of(size_t offset, size_t size) { return {nullptr, offset, size}; }

Access inside(const Span& bounds, Span shape, const ViewRef& view) {
  if (!plausible(shape)) return {};
  shape.store = bounds.store;
  shape.offset += bounds.offset;
  return shape.end() <= bounds.end() ? Access{shape, view} : Access{};
}

Access in_buffer(cl_mem buffer, const Span& shape) {
  const ViewRef view = find_view(buffer);
  return view && view->form != Form::image ? inside(view->span, shape, view) : Access{};
}

Access at_pointer(const void* pointer, const Span& shape) {
  if (pointer == nullptr) return {};
  const StoreRef store = find_allocation(pointer);
  if (!store) return inside(whole(host_store(pointer, shape.end())), shape, nullptr);
  const size_t offset = store->allocation->offset_of(pointer);
  return inside({store, offset, store->size - offset}, shape, nullptr);
}

Access in_image(cl_mem image, const size_t* origin, const size_t* region) {
  const ViewRef view = find_view(image);
  if (!view || view->form != Form::image || origin == nullptr || region == nullptr) return {};
  const Span& all = view->span;
  const size_t limits[] = {all.width / view->pixel, all.rows, all.slices};
  for (size_t i = 0; i < 3; ++i) {
    if (origin[i] > limits[i] || region[i] > limits[i] - origin[i]) return {};
  }
  const size_t corner[] = {origin[0] * view->pixel, origin[1], origin[2]};
  const size_t bytes[] = {region[0] * view->pixel, region[1], region[2]};
  return inside(all, rectangle(corner, bytes, all.row_pitch, all.slice_pitch), view);
}

template <class Call>
Access host_pixels(const Call& call, const Access& image) {
  if (image.empty()) return {};
  const size_t corner[3] = {}, bytes[] = {image.width, image.rows, image.slices};
  if (!image.view->array_of_lines)
    return at_pointer(call.host, rectangle(corner, bytes, call.row_pitch, call.slice_pitch));
  return at_pointer(call.host, rectangle(corner, bytes, std::max(call.row_pitch, call.slice_pitch), 0));
}

template <class Call>
Access buffer_rect(const Call& call) {
  return in_buffer(call.buffer, rectangle(call.origin, call.region, call.row_pitch, call.slice_pitch));
}

template <class Call>
Access host_rect(const Call& call) {
  return at_pointer(call.host, rectangle(call.host_origin, call.region, call.host_row_pitch, call.host_slice_pitch));
}

Step transfer_step(Op op, Api api, Access source, Access target) {
  source.reads = target.writes = true;
  return {op, api, {std::move(source), std::move(target)}};
}

template <class Call>
Step pointer_copy_step(Api api, const Call& call) {
  const Op op = !find_allocation(call.source) ? Op::write : find_allocation(call.target) ? Op::copy : Op::read;
  const Span shape = run_of(0, call.size);
  return transfer_step(op, api, at_pointer(call.source, shape), at_pointer(call.target, shape));
}

Step fill_step(Api api, Access target, const void* pattern, size_t pattern_size) {
  constexpr size_t longest_pattern = 128;
  if (api != Api::image && (pattern == nullptr || pattern_size == 0 || pattern_size > longest_pattern))
    return {Op::fill, api, {Access{}}};
  target.writes = true;
  const auto* bytes = static_cast<const unsigned char*>(pattern);
  return {Op::fill, api, {std::move(target)}, Bytes(bytes, bytes + pattern_size)};
}

Step map_step(Api api, Access access, cl_map_flags flags) {
  access.reads = (flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0;
  Step step{Op::map, api, {access}};
  step.map = std::make_shared<Map>();
  step.map->access = access;
  step.map->flags = flags;
  return step;
}

Step unmap_step(Api api, const StoreRef& store, const ViewRef& view, const void* pointer) {
  const auto lock = lock_model();
  Step step{Op::unmap, api, {Access{}}};
  if (!store) return step;
  const auto found = std::ranges::find_if(
      store->open_maps, [&](const MapRef& map) { return map->pointer == pointer && map->access.view == view; });
  if (found == store->open_maps.end()) return step;
  step.map = *found;
  step.accesses = {{step.map->access, view, false, step.map->writes()}};
  return step;
}

Step migration_step(Api api, std::vector<Access> accesses, cl_mem_migration_flags flags) {
  return {Op::migrate, api, std::move(accesses), {}, flags};
}

Step launch_step(const Launch& call) {
  const auto lock = lock_model();
  Step step{Op::launch};
  step.kernel = find_kernel(call.kernel);
  const QueueRef queue = find_queue(call.queue);
  if (!step.kernel || !queue) return {Op::launch, Api::buffer, {Access{}}};
  std::set<StoreRef> reached;
  for (const auto& entry : step.kernel->arguments) {
    if (!entry.second.alive()) continue;
    step.accesses.push_back(entry.second);
    reached.insert(entry.second.store);
  }
  const auto add = [&](const StoreRef& store, Reach reach) {
    if (!store || !reached.insert(store).second) return;
    const bool writes = (store->flags & CL_MEM_READ_ONLY) == 0;
    step.accesses.push_back({whole(store), nullptr, true, writes, reach, 0, nullptr, step.kernel->declared_at});
  };
  const Declarations declared = kernel_records.get(call.kernel).declared;
  for (const void* pointer : declared.svm) add(find_allocation(pointer), Reach::list);
  for (const void* pointer : declared.usm) add(find_allocation(pointer), Reach::list);
  if (!declared.any_usm_host && !declared.any_usm_device && !declared.any_usm_shared) return step;
  for (const auto& [born, store] : queue->context->stores) {
    if ((store->backing == Backing::usm_host && declared.any_usm_host) ||
        (store->backing == Backing::usm_device && declared.any_usm_device) ||
        (store->backing == Backing::usm_shared && declared.any_usm_shared)) {
      add(store, Reach::flag);
    }
  }
  return step;
}

void follow_buffer_commands() {
  on<ReadBuffer>([](auto& call) {
    return play(call, transfer_step(Op::read, Api::buffer, in_buffer(call.buffer, run_of(call.offset, call.size)),
                                    at_pointer(call.host, run_of(0, call.size))));
  });
  on<WriteBuffer>([](auto& call) {
    return play(call, transfer_step(Op::write, Api::buffer, at_pointer(call.host, run_of(0, call.size)),
                                    in_buffer(call.buffer, run_of(call.offset, call.size))));
  });
  on<CopyBuffer>([](auto& call) {
    return play(call,
                transfer_step(Op::copy, Api::buffer, in_buffer(call.source, run_of(call.source_offset, call.size)),
                              in_buffer(call.target, run_of(call.target_offset, call.size))));
  });
  on<ReadRect>(
      [](auto& call) { return play(call, transfer_step(Op::read, Api::rect, buffer_rect(call), host_rect(call))); });
  on<WriteRect>(
      [](auto& call) { return play(call, transfer_step(Op::write, Api::rect, host_rect(call), buffer_rect(call))); });
  on<CopyRect>([](auto& call) {
    const Span source = rectangle(call.source_origin, call.region, call.source_row_pitch, call.source_slice_pitch);
    const Span target = rectangle(call.target_origin, call.region, call.target_row_pitch, call.target_slice_pitch);
    return play(call,
                transfer_step(Op::copy, Api::rect, in_buffer(call.source, source), in_buffer(call.target, target)));
  });
  on<FillBuffer>([](auto& call) {
    return play(call, fill_step(Api::buffer, in_buffer(call.buffer, run_of(call.offset, call.size)), call.pattern,
                                call.pattern_size));
  });
  on<MapBuffer>([](auto& call) {
    return play(call, map_step(Api::buffer, in_buffer(call.buffer, run_of(call.offset, call.size)), call.flags),
                &call.result);
  });
  on<Unmap>([](auto& call) {
    const ViewRef view = find_view(call.buffer);
    return view ? play(call, unmap_step(Api::buffer, view->span.store, view, call.pointer)) : call.run();
  });
  on<MigrateBuffers>([](auto& call) {
    std::vector<Access> accesses;
    for (cl_uint i = 0; call.buffers != nullptr && i < call.count; ++i) {
      const ViewRef view = find_view(call.buffers[i]);
      accesses.push_back(view ? Access{view->span, view} : Access{});
    }
    return play(call, migration_step(Api::buffer, std::move(accesses), call.flags));
  });
}

void follow_image_commands() {
  on<ReadImage>([](auto& call) {
    const Access image = in_image(call.image, call.origin, call.region);
    return play(call, transfer_step(Op::read, Api::image, image, host_pixels(call, image)));
  });
  on<WriteImage>([](auto& call) {
    const Access image = in_image(call.image, call.origin, call.region);
    return play(call, transfer_step(Op::write, Api::image, host_pixels(call, image), image));
  });
  on<CopyImage>([](auto& call) {
    return play(call, transfer_step(Op::copy, Api::image, in_image(call.source, call.source_origin, call.region),
                                    in_image(call.target, call.target_origin, call.region)));
  });
  on<CopyImageToBuffer>([](auto& call) {
    const Access image = in_image(call.image, call.origin, call.region);
    return play(call,
                transfer_step(Op::copy, Api::image, image, in_buffer(call.buffer, run_of(call.offset, image.size()))));
  });
  on<CopyBufferToImage>([](auto& call) {
    const Access image = in_image(call.image, call.origin, call.region);
    return play(call,
                transfer_step(Op::copy, Api::image, in_buffer(call.buffer, run_of(call.offset, image.size())), image));
  });
  on<FillImage>([](auto& call) {
    return play(call, fill_step(Api::image, in_image(call.image, call.origin, call.region), nullptr, 0));
  });
  on<MapImage>([](auto& call) {
    return play(call, map_step(Api::image, in_image(call.image, call.origin, call.region), call.flags), &call.result);
  });
}

void follow_pointer_commands() {
  on<SvmCopy>([](auto& call) { return play(call, pointer_copy_step(Api::svm, call)); });
  on<UsmCopy>([](auto& call) { return play(call, pointer_copy_step(Api::usm, call)); });
  on<SvmFill>([](auto& call) {
    return play(call,
                fill_step(Api::svm, at_pointer(call.pointer, run_of(0, call.size)), call.pattern, call.pattern_size));
  });
  on<UsmFill>([](auto& call) {
    return play(call,
                fill_step(Api::usm, at_pointer(call.pointer, run_of(0, call.size)), call.pattern, call.pattern_size));
  });
  on<SvmMap>([](auto& call) {
    // Ordinary memory has no store that lasts until the unmap, so its map is only something to wait for.
    if (!find_allocation(call.pointer)) return play(call, {Op::marker});
    return play(call, map_step(Api::svm, at_pointer(call.pointer, run_of(0, call.size)), call.flags), &call.pointer);
  });
  on<SvmUnmap>([](auto& call) {
    return play(call, unmap_step(Api::svm, find_allocation(call.pointer), nullptr, call.pointer));
  });
  on<SvmMigrate>([](auto& call) {
    std::vector<Access> accesses;
    for (cl_uint i = 0; call.pointers != nullptr && i < call.count; ++i) {
      const StoreRef store = find_allocation(call.pointers[i]);
      const size_t size = call.sizes != nullptr ? call.sizes[i] : 0;
      accesses.push_back(store && size == 0 ? Access{whole(store)} : at_pointer(call.pointers[i], run_of(0, size)));
    }
    return play(call, migration_step(Api::svm, std::move(accesses), call.flags));
  });
  on<UsmMigrate>([](auto& call) {
    return play(call, migration_step(Api::usm, {at_pointer(call.pointer, run_of(0, call.size))}, call.flags));
  });
}

}  // namespace

Watchers& watch() {
  static bool installed = false;
  if (std::exchange(installed, true)) return watchers;
  follow_objects();
  follow_waits();
  follow_buffer_commands();
  follow_image_commands();
  follow_pointer_commands();
  on<Launch>([](auto& call) { return play(call, launch_step(call)); });
  on<Marker>([](auto& call) { return play(call, {Op::marker}); });
  on<Barrier>([](auto& call) { return play(call, {Op::barrier}); });
  return watchers;
}

}  // namespace faulty::history
