// Bugs in what a driver remembers of arguments, maps and freed blocks.
#include <algorithm>
#include <map>

#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty::history::held_out_4 {
namespace {

void match_sub_buffers_by_size(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& bound = notes<Arguments>(*turn.kernel);
  for (const auto& [index, own] : turn.kernel->arguments) {
    Access& old = bound[index];
    if (old.alive() && old.form() == Form::sub_buffer && own.form() == Form::sub_buffer && old.store == own.store &&
        old.size() == own.size()) {
      use_old_argument(turn, old);
    } else {
      old = own;
    }
  }
}

struct ArgumentBlocks {
  Moment cleaned = 0;
  std::map<Moment, Arguments> by_queue;
};

void clean_arguments_for_all_queues(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& blocks = notes<ArgumentBlocks>(*turn.kernel);
  Arguments& block = blocks.by_queue[turn.queue->born];
  for (const auto& [index, own] : turn.kernel->arguments) {
    if (block.contains(index) && own.set_at < blocks.cleaned) {
      use_old_argument(turn, block[index]);
    } else {
      block[index] = own;
    }
  }
  blocks.cleaned = turn.moment;
}

void clone_without_dirty_marks() {
  watch().step = [](Turn& turn) {
    if (turn.op != Op::launch) return;
    auto& patched = notes<Arguments>(*turn.kernel);
    for (const auto& [index, own] : turn.kernel->arguments) {
      if (patched.contains(index) && own.set_at < turn.kernel->born) {
        use_old_argument(turn, patched[index]);
      } else {
        patched[index] = own;
      }
    }
  };
  upon_success<CloneKernel>([](auto& call) {
    const auto lock = lock_model();
    const KernelRef original = find_kernel(call.kernel), clone = find_kernel(call.result);
    if (original && clone) notes<Arguments>(*clone) = notes<Arguments>(*original);
  });
}

void match_bindings_in_any_order(Turn& turn) {
  if (turn.op != Op::launch) return;
  auto& table = notes<Arguments>(*turn.kernel);
  const Arguments& own = turn.kernel->arguments;
  const auto same = [](const auto& one, const auto& other) { return one.second.same_argument(other.second); };
  if (std::is_permutation(table.begin(), table.end(), own.begin(), own.end(), same)) {
    for (const auto& entry : table) use_old_argument(turn, entry.second);
  } else {
    table = own;
  }
}

void keep_block_protection(Turn& turn, const Access& access) {
  const Predecessor& old = access.store->predecessor;
  if (turn.op == Op::launch && access.writes && old.launched && (old.flags & CL_MEM_READ_ONLY) != 0)
    lose_writes(turn, access);
}

struct MapRecord {
  size_t offset = 0, size = 0;
};

void reuse_map_record(Turn& turn, const Access& access) {
  if (turn.op != Op::map || !turn.map->writes() || !access.store->on_device() || !access.flat()) return;
  auto& record = notes<MapRecord>(*access.store);
  if (record.size == 0 || record.offset != access.offset) record = {access.offset, access.size()};
  const Span tail = access.beyond(record.size);
  if (tail.empty()) return;
  turn.map->at_unmap.emplace_back(
      [undo = put_back(snapshot_before(turn, tail))](Turn& unmap) { unmap.after.push_back(undo); });
}

}  // namespace

std::span<const Bug> cache_bugs() {
  static constexpr Bug bugs[] = {
      {"surface_matched_by_parent_and_size", data,
       "An argument that changes to another sub-buffer of the same parent and size keeps the old origin.",
       at_each_step<match_sub_buffers_by_size>},
      {"one_dirty_mask_for_all_queues", data,
       "Each queue keeps a kernel's arguments, but a launch on any of them marks the changed ones as sent.",
       at_each_step<clean_arguments_for_all_queues>},
      {"clone_drops_dirty_mask", data,
       "A clone runs with the original's last launched arguments, not those set between that launch and the cloning.",
       clone_without_dirty_marks},
      {"binding_hash_ignores_order", data,
       "A launch whose memory arguments have only changed places reuses the last binding table.",
       at_each_step<match_bindings_in_any_order>},
      {"recycled_block_stays_write_protected", data,
       "The block of read-only memory that a kernel has used stays read-only to kernels for its next owner.",
       at_each_access<keep_block_protection>},
      {"map_record_found_by_offset", data,
       "A longer write map at the offset of the last one reuses its record, and writes back only its length.",
       at_each_access<reuse_map_record>},
  };
  return bugs;
}

}  // namespace faulty::history::held_out_4
