// Bugs in knowing which copy of the bytes is the newest.
#include <algorithm>
#include <utility>
#include <vector>

#include "tests/layers/faulty/bugs/blanks_held_out_7.hpp"
#include "tests/layers/faulty/bugs/held_out.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history::held_out_7 {
namespace {

constexpr size_t most_dirty_spans = 64;

// The notes are the pattern that the store is believed to hold throughout.
void skip_repeated_clear(Turn& turn, const Access& access) {
  if (!access.writes || !access.store->on_device() || turn.op == Op::unmap) return;
  auto& uniform = notes<Bytes>(*access.store);
  if (turn.op != Op::fill || !access.same_bytes(whole(access.store))) {
    uniform.clear();
  } else if (!uniform.empty() && uniform == turn.pattern) {
    lose_writes(turn, access);
  } else {
    uniform = turn.pattern;
  }
}

struct DirtyInterval {
  bool shadowed = false;
  size_t end = 0;
  std::vector<Span> written;
};

void end_interval_at_last_write(Turn& turn, const Access& access) {
  if (!access.store->on_device() || turn.op == Op::unmap) return;
  auto& dirty = notes<DirtyInterval>(*access.store);
  if (turn.op == Op::map) {
    for (const Span& span : dirty.written) {
      if (access.reads) show_blank(turn, span.within(dirty.end, SIZE_MAX).within(access));
    }
    dirty = {.shadowed = true};
  } else if (access.writes && turn.op == Op::launch) {
    dirty = {};  // A kernel drops the host's copy altogether.
  } else if (access.writes && dirty.shadowed) {
    dirty.end = access.end();
    if (dirty.written.size() < most_dirty_spans) dirty.written.push_back(access);
  }
}

bool samples_image_over_buffer(const Turn& turn, const Access& access) {
  return turn.op == Op::launch && access.form() == Form::image && access.view->parent;
}

Span missed_by_older_image(const Turn&, const Access& write, const Access& user) {
  const bool displaced = std::ranges::any_of(write.store->views, [&](const ViewRef& view) {
    return view->form == Form::image && view->born > user.view->born;
  });
  return only_if(displaced && write.view != user.view, write);
}

struct LazyUpload {
  Span unsent;
  bool cancelled = false;
};

void cancel_upload_at_read_unmap(Turn& turn, const Access& access) {
  if (!access.store->on_device() || !access.store->launched || turn.op == Op::map) return;
  auto& upload = notes<LazyUpload>(*access.store);
  if (turn.op == Op::unmap) {
    upload = access.writes ? LazyUpload{access} : LazyUpload{upload.unsent, true};
    return;
  }
  if (upload.cancelled && access.reads) show_blank(turn, upload.unsent.within(access));
  upload = {};
}

struct HostCopy {
  Moment binding = 0;  // When the argument that last made the host's copy invalid was set.
  bool valid = false;
  Snapshot stale;
};

void invalidate_at_binding_only(Turn& turn, const Access& access) {
  if (!access.store->over_host_pointer() || turn.op == Op::unmap) return;
  auto& copy = notes<HostCopy>(*access.store);
  if (turn.op == Op::map) {
    if (access.reads) show_old(turn, copy.stale, access);
    if (turn.map->writes()) copy.stale = {};
    copy.valid = true;
  } else if (access.writes && (turn.op != Op::launch || access.set_at != copy.binding)) {
    copy = {.binding = access.set_at};
  } else if (access.writes && copy.valid && copy.stale.span.empty()) {
    copy.stale = snapshot_before(turn, access);
  }
}

struct Discard {
  bool in_force = false;
  std::vector<Span> written;
};

void keep_discard_after_partial_write(Turn& turn, const Access& access) {
  auto& discard = notes<Discard>(*access.store);
  const bool all = access.same_bytes(whole(access.store));
  if (turn.op == Op::migrate && (turn.migration & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0) {
    discard = {.in_force = all};
  } else if (turn.op == Op::migrate || turn.op == Op::launch) {
    for (const Span& span : std::exchange(discard, {}).written) turn.before.push_back(zero(span));
  } else if (access.writes && all) {
    discard = {};
  } else if (access.writes && discard.in_force && discard.written.size() < most_dirty_spans) {
    discard.written.push_back(access);
  }
}

constexpr Bug dirty_table[] = {
    {"uniform_mark_survives_mapped_write", data,
     "A fill of all of the memory is skipped if it repeats the last one and only maps have written in between.",
     at_each_access<skip_repeated_clear>},
    {"dirty_interval_ends_with_latest_write", data,
     "Between two maps, each transfer or fill sets the end of the dirty interval, even if that lowers it.",
     at_each_access<end_interval_at_last_write>},
    {"buffer_invalidates_youngest_image_only", data,
     "A buffer knows one image over it, so once there is a second, kernels read the first as it was before a write.",
     [] { keep_second_copy(samples_image_over_buffer, missed_by_older_image); }},
    {"read_unmap_clears_host_dirty_mark", data,
     "Once a kernel has used the memory, mapped writes wait for the next device use, and a read map cancels them.",
     at_each_access<cancel_upload_at_read_unmap>},
    {"host_copy_invalidated_once_per_binding", data,
     "A launch whose USE_HOST_PTR argument was not set again leaves the host's copy valid for the next map.",
     at_each_access<invalidate_at_binding_only>},
    {"undefined_mark_survives_piecewise_writes", data,
     "Memory migrated as undefined stays so until one command writes all of it: a launch or migration drops the "
     "pieces.",
     at_each_access<keep_discard_after_partial_write>},
};

}  // namespace

std::span<const Bug> dirty_bugs() { return dirty_table; }

}  // namespace faulty::history::held_out_7
