// Stale bytes for bugs that learn too late which bytes they needed. Snapshots of every write would slow a run down.
#pragma once

#include "tests/layers/faulty/history/harm.hpp"

namespace faulty::history::held_out_7 {

// The command reads zeros in the span. Unlike hide(), it keeps what the command writes, and lasts until an unmap.
inline void show_blank(Turn& turn, const Span& span) {
  if (span.empty()) return;
  const Snapshot blank{span};
  blank.bytes->resize(span.end() - span.begin());
  show_old(turn, blank, span);
}

}  // namespace faulty::history::held_out_7
