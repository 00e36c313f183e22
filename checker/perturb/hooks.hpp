// A correct OpenCL driver that takes every freedom the specification gives, in front of the real one. A legal program
// behaves as it does without it. An illegal one sees junk (bytes of 0xDB), or its commands in another order.
//
// Where there is more than one reading
//   - One mapped byte makes the whole memory object or coarse allocation mapped, for transfers as for kernels.
//     Disjoint sub-buffers are independent of each other. A migration that keeps the contents is no access.
//   - A write map of a buffer that overlaps another is refused with CL_INVALID_OPERATION, and an overlapping copy by
//     pointers with CL_MEM_COPY_OVERLAP.
//
// Limits
//   - One driver a process, which honours user events. On a device that is no processor, only the order changes.
//   - Commands run one at a time, so two kernels never see each other's progress.
//   - A driver that orders commands more tightly than it was asked to can hang behind it. A driver that cannot go on
//     with a queue after a failed command cannot do so here either.
//   - Profiling times leave out the copies, and mean nothing for markers and barriers in out-of-order queues.
//   - Images that are not made from a buffer stay in the driver's hands: their maps are not copies.
//   - Undeclared memory that the host may touch at any time (fine grain, host and shared USM) is hidden only if the
//     kernel's memory or arguments hold an aligned pointer into it, only one thread has used the context, and that
//     thread is blocked on the kernel. A thread that never calls OpenCL cannot be seen. System SVM is never hidden.
//   - Commands of other extensions, such as command buffers, go past it, and it does not know their events.
#pragma once

#include <CL/cl_icd.h>

#include <initializer_list>

namespace perturb {

// Each of these is defined by the file of its name, and puts that file's calls into the dispatch table.
void hook_objects(cl_icd_dispatch& table);
void hook_memory(cl_icd_dispatch& table);
void hook_events(cl_icd_dispatch& table);
void hook_transfers(cl_icd_dispatch& table);
void hook_maps(cl_icd_dispatch& table);
void hook_svm(cl_icd_dispatch& table);
void hook_kernels(cl_icd_dispatch& table);
void hook_extensions(cl_icd_dispatch& table);

inline void install(cl_icd_dispatch& table) {
  for (const auto hook :
       {hook_objects, hook_memory, hook_events, hook_transfers, hook_maps, hook_svm, hook_kernels, hook_extensions})
    hook(table);
}

}  // namespace perturb
