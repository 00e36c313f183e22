#include "tests/layers/faulty/emulation/mappings.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "tests/layers/faulty/emulation/allocations.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

struct OpenMap : Mapping {
  explicit OpenMap(const Mapping& map) : Mapping(map) {}

  unsigned char* at(size_t position) const { return real - offset + position; }
  void save() { saved.assign(at(range.begin), at(range.end)); }
  void restore() const { std::copy(saved.begin(), saved.end(), at(range.begin)); }

  unsigned char* real = nullptr;
  void* shown = nullptr;  // What the program was given.
  Range range;
  Bytes saved;
};
using OpenMapRef = std::shared_ptr<OpenMap>;

struct MapHistory {
  std::vector<OpenMapRef> open;
  size_t total = 0;
};
Registry<MapHistory> map_histories;
Registry<Bytes> host_copies;

// Each runs when the call is made, and returns what to do when the command executes, if anything.
struct MapPolicy {
  std::function<Task(const OpenMapRef&)> after_map;
  std::function<Task(const OpenMapRef&, cl_command_queue)> before_unmap;
};

// `result` is where the call keeps the mapped address.
cl_int open_map(const MapPolicy& policy, Command command, const Mapping& request, void*& result) {
  if (request.size == 0 || request.offset > request.owner_size || request.size > request.owner_size - request.offset) {
    return command.run();
  }
  const auto map = std::make_shared<OpenMap>(request);
  map_histories.with(map->owner, [&](const MapHistory& history) {
    map->others_open = history.open.size();
    map->earlier = history.total;
  });
  const Task task = policy.after_map(map);
  command.run = [&, run = command.run] {
    const cl_int status = run();
    if (status != CL_SUCCESS) return status;
    map->real = static_cast<unsigned char*>(result);
    if (map->shown == nullptr) map->shown = result;
    result = map->shown;
    map_histories.with(map->owner, [&](MapHistory& history) {
      history.open.push_back(map);
      ++history.total;
    });
    return status;
  };
  return surround(command, {}, task);
}

cl_int close_map(const MapPolicy& policy, const Command& command, const void* owner, void*& pointer) {
  const OpenMapRef map = map_histories.with(owner, [&](MapHistory& history) -> OpenMapRef {
    for (auto entry = history.open.begin(); entry != history.open.end(); ++entry) {
      if ((*entry)->shown != pointer) continue;
      OpenMapRef found = *entry;
      history.open.erase(entry);
      return found;
    }
    return nullptr;
  });
  if (!map) return command.run();
  pointer = map->real;
  return surround(command, policy.before_unmap(map, command.queue), {});
}

// Handles and addresses are reused.
void forget_maps_of(const void* owner) {
  map_histories.take(owner);
  host_copies.take(owner);
}

void follow_maps(const MapPolicy& policy) {
  track_allocations();
  upon_success<CreateBuffer, CreateBufferWithProperties, CreateSubBuffer>(
      [](auto& call) { forget_maps_of(call.result); });
  on<SvmAlloc>([](auto& call) {
    void* base = call.run();
    forget_maps_of(base);
    return base;
  });
  on<MapBuffer>([policy](auto& call) {
    const Mapping map{call.buffer, call.buffer, size_of(call.buffer),      call.offset,
                      call.size,   call.flags,  call.blocking != CL_FALSE, call.queue};
    return open_map(policy, call, map, call.result);
  });
  on<SvmMap>([policy](auto& call) {
    const AllocationRef owner = allocation_at(call.pointer);
    if (!owner || owner->kind != Kind::coarse) return call.run();
    const Mapping map{nullptr,
                      owner->base,
                      owner->size,
                      owner->offset_of(call.pointer),
                      call.size,
                      call.flags,
                      call.blocking != CL_FALSE,
                      call.queue};
    return open_map(policy, call, map, call.pointer);
  });
  on<Unmap>([policy](auto& call) { return close_map(policy, call, call.buffer, call.pointer); });
  on<SvmUnmap>([policy](auto& call) {
    const AllocationRef owner = allocation_at(call.pointer);
    return owner ? close_map(policy, call, owner->base, call.pointer) : call.run();
  });
}

void show_host_copy(OpenMap& map) {
  host_copies.with(map.owner, [&](Bytes& copy) {
    copy.resize(map.owner_size);
    map.save();
    std::copy(copy.begin() + map.range.begin, copy.begin() + map.range.end, map.at(map.range.begin));
  });
}

void update_host_copy(const OpenMap& map) {
  host_copies.with(map.owner, [&](Bytes& copy) {
    copy.resize(map.owner_size);
    std::memcpy(&copy[map.offset], map.real, map.size);
  });
  // After a map for reading, the device still has its own bytes.
  if (!map.writes()) map.restore();
}

}  // namespace

void revert_at_unmap(Range (*choose)(const Mapping&), bool (*applies)(const Mapping&, cl_command_queue)) {
  follow_maps({[choose](const OpenMapRef& map) -> Task {
                 if (map->writes()) map->range = choose(*map);
                 if (map->range.begin >= map->range.end) return {};
                 return [map] { map->save(); };
               },
               [applies](const OpenMapRef& map, cl_command_queue queue) -> Task {
                 if (map->range.begin >= map->range.end || (applies != nullptr && !applies(*map, queue))) return {};
                 return [map] { map->restore(); };
               }});
}

void leave_stale_at_map(Range (*choose)(const Mapping&)) {
  follow_maps({[choose](const OpenMapRef& map) -> Task {
                 if (!map->invalidates()) map->range = choose(*map);
                 if (map->range.begin >= map->range.end) return {};
                 return [map] { show_host_copy(*map); };
               },
               [](const OpenMapRef& map, cl_command_queue) -> Task { return [map] { update_host_copy(*map); }; }});
  upon_success<CreateBuffer, CreateBufferWithProperties>([](auto& call) {
    const auto* initial = static_cast<const unsigned char*>(call.host);
    if (initial != nullptr) host_copies.set(call.result, Bytes(initial, initial + call.size));
  });
}

void map_elsewhere(bool (*choose)(const Mapping&)) {
  follow_maps({[choose](const OpenMapRef& map) -> Task {
                 if (map->svm() || !choose(*map)) return {};
                 map->saved.resize(map->size);
                 map->shown = map->saved.data();
                 return [map] { std::memcpy(map->shown, map->real, map->size); };
               },
               [](const OpenMapRef& map, cl_command_queue) -> Task {
                 if (map->shown == map->real || !map->writes()) return {};
                 return [map] { std::memcpy(map->real, map->shown, map->size); };
               }});
}

}  // namespace faulty
