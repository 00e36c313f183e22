// A correct OpenCL driver that takes every freedom the specification gives, as a layer over a CPU driver. A legal
// program behaves as it does without the layer. An illegal one sees junk (bytes of 0xDB), or is stopped by a report:
// one line "strict: ..." on stderr, then abort().
//
// Environment
//   STRICT_LOG     a file to which the report is appended as well
//   STRICT_DEVICE  a lesser device to play, in the words of ../lesser/lesser.hpp: "coarse", "nosvm" or "1.2", say.
//                  A call of a later version is reported.
//
// Rules, where there is more than one reading
//   - One mapped byte makes the whole memory object or coarse allocation mapped, for transfers as for kernels.
//     Disjoint sub-buffers are independent of each other. A migration that keeps the contents is no access.
//   - A kernel reads every argument and every declared allocation. It has written one if the bytes changed.
//   - A queue must be flushed before a wait can depend on it through another queue. Polling an event or setting a
//     callback flushes nothing, so a program that relies on it hangs.
//   - A write map of a buffer that overlaps another is refused with CL_INVALID_OPERATION, and an overlapping copy by
//     pointers with CL_MEM_COPY_OVERLAP.
//   - Everything made in a context is released before the context's last release.
//
// Limits
//   - One driver a process, whose devices work directly on host memory and honour user events.
//   - Commands run one at a time, so two kernels never see each other's progress.
//   - A driver that orders commands more tightly than it was asked to can hang behind the layer. A driver that cannot
//     go on with a queue after a failed command cannot do so here either.
//   - Profiling times leave out the layer's copies, and mean nothing for markers and barriers in out-of-order queues.
//   - Images that are not made from a buffer stay in the driver's hands: their maps are judged, but are not copies.
//   - Undeclared memory that the host may touch at any time (fine grain, host and shared USM) is hidden only if the
//     kernel's memory or arguments hold an aligned pointer into it, only one thread has used the context, and that
//     thread is blocked on the kernel. A thread that never calls OpenCL cannot be seen. System SVM is never hidden.
//   - A freed USE_HOST_PTR block is noticed if its pages are gone or the allocator has changed its first bytes.
//   - Commands of other extensions, such as command buffers, go past the layer, which does not know their events.
#include <cstdlib>

#include "tests/layers/lesser/lesser.hpp"
#include "tests/layers/strict/hooks.hpp"
#include "tests/layers/strict/report.hpp"

void layer::install(cl_icd_dispatch& table) {
  strict::hook_objects(table);
  strict::hook_memory(table);
  strict::hook_events(table);
  strict::hook_transfers(table);
  strict::hook_maps(table);
  strict::hook_svm(table);
  strict::hook_kernels(table);
  strict::hook_extensions(table);
  // Last, so that a hidden call is refused before any other part sees it.
  lesser::play(table, std::getenv("STRICT_DEVICE"), strict::report);
}
