// The tenth held-out set: bounce buffers, pinned ranges and fast paths for transfers.
#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_10 {
namespace {

bool uploads_run(const Step& step) {
  return step.op == Op::write && step.source().store->backing == Backing::host && step.source().flat() &&
         step.target().flat() && step.target().store->on_device();
}

bool downloads_run(const Step& step) {
  return step.op == Op::read && step.target().store->backing == Backing::host && step.source().flat() &&
         step.target().flat() && step.source().store->on_device();
}

void restart_in_the_busy_half(Turn& turn) {
  constexpr size_t half = 256 * KiB;
  const Step* last = turn.previous();
  if (last == nullptr || !uploads_run(turn) || !uploads_run(*last) || !turn.queue->in_order) return;
  const Access& earlier = last->target();
  if (earlier.size() <= half || turn.target().size() <= half || turn.target().overlaps(earlier)) return;
  const size_t last_chunk = round_down(earlier.size() - 1, half);
  if (last_chunk / half % 2 != 0) return;
  copy_afterwards(turn, {turn.target().store, turn.target().offset, half}, earlier.beyond(last_chunk));
}

struct GatherList {
  size_t width = 0, rows = 0, host_pitch = 0;
};

void gather_rows_by_old_list(Turn& turn) {
  if (turn.op != Op::write || turn.source().rows < 2 || turn.source().slices > 1) return;
  Span rows = turn.source();
  auto& list = notes<GatherList>(*turn.queue);
  // A wider pitch would lead outside the program's memory.
  if (list.width != rows.width || list.rows != rows.rows || list.host_pitch >= rows.row_pitch) {
    list = {rows.width, rows.rows, rows.row_pitch};
    return;
  }
  rows.row_pitch = list.host_pitch;
  copy_afterwards(turn, rows, turn.target());
}

void regrow_download_buffer(Turn& turn) {
  constexpr size_t first_capacity = 64 * KiB;
  if (!downloads_run(turn) || turn.source().size() > 4 * MiB) return;
  auto& capacity = notes<size_t>(*turn.queue);
  if (turn.source().size() <= std::max(capacity, first_capacity)) return;
  capacity = round_up(turn.source().size(), first_capacity);
  // Only a read that comes straight before, and has no event, is sure to have a target that the program still keeps.
  const Step* last = turn.previous();
  if (last != nullptr && downloads_run(*last) && last->event == nullptr && turn.queue->in_order)
    turn.before.push_back(zero(last->target()));
}

void keep_pattern_for_prefix(Turn& turn) {
  if (turn.op != Op::fill || turn.pattern.empty() || !turn.target().store->on_device()) return;
  auto& expanded = notes<Bytes>(*turn.queue);
  if (turn.pattern.size() < expanded.size() && std::equal(turn.pattern.begin(), turn.pattern.end(), expanded.begin())) {
    turn.after.push_back(paint(turn.target(), expanded));
  } else {
    expanded = turn.pattern;
  }
}

struct UploadPin {
  uintptr_t begin = 0, end = 0;
  int uses = 0;
};

void download_through_upload_pin(Turn& turn) {
  constexpr size_t smallest_pinned = 128 * KiB;
  auto& pin = notes<UploadPin>(turn.context());
  if (uploads_run(turn) && turn.source().size() >= smallest_pinned) {
    const uintptr_t begin = turn.source().address(), end = begin + turn.source().size();
    if (begin < pin.begin || end > pin.end) pin = {begin, end, 0};
    ++pin.uses;
  } else if (downloads_run(turn) && turn.target().size() >= smallest_pinned) {
    const uintptr_t begin = turn.target().address();
    if (pin.uses >= 2 && begin >= pin.begin && begin + turn.target().size() <= pin.end)
      lose_writes(turn, turn.target());
    pin = {};
  }
}

void upload_from_start_of_map(Turn& turn) {
  if (!uploads_run(turn)) return;
  const uintptr_t address = turn.source().address();
  const size_t size = turn.source().size();
  for (const auto& [born, store] : turn.context().stores) {
    if (store->backing != Backing::buffer || store == turn.target().store) continue;
    for (const MapRef& map : store->open_maps) {
      const auto start = reinterpret_cast<uintptr_t>(map->pointer);
      if (!map->access.flat() || address <= start || address + size > start + map->access.size()) continue;
      copy_afterwards(turn, whole(host_store(map->pointer, size)), turn.target());
      return;
    }
  }
}

constexpr Bug staging_table[] = {
    {"upload_restarts_in_busy_bounce_half", data,
     "Large writes alternate between two 256 KiB halves and always start in the first, so one that follows a pending "
     "write with an odd number of chunks replaces that write's last chunk.",
     at_each_step<restart_in_the_busy_half>},
    {"gather_list_outlives_host_pitch", data,
     "A queue keeps the gather list of its last write by rows, and uses it for the same region with a wider host "
     "pitch.",
     at_each_step<gather_rows_by_old_list>},
    {"download_buffer_regrown_before_copy_out", data,
     "A read that outgrows the queue's download buffer replaces it before the pending read ahead has been copied out.",
     at_each_step<regrow_download_buffer>},
    {"expanded_pattern_matches_its_prefix", data,
     "A fill whose pattern is the start of the queue's last, longer pattern uses the block expanded from that one.",
     at_each_step<keep_pattern_for_prefix>},
    {"twice_uploaded_range_pinned_one_way", data,
     "A host range of 128 KiB or more stays pinned for reading only after its second upload, and the next download "
     "into it writes nothing.",
     at_each_step<download_through_upload_pin>},
    {"upload_from_inside_map_starts_at_map", data,
     "A write whose source lies inside another buffer's open map borrows that map's staging block from its start.",
     at_each_step<upload_from_start_of_map>},
};

}  // namespace

std::span<const Bug> staging_bugs() { return staging_table; }

}  // namespace faulty::history::held_out_10
