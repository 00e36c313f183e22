// Which allocations a kernel reaches without declaring them. All of these functions need the lock.
//
// On a processor the kernel is caught in the act, since what no command may use is protected. Memory that the host may
// use at any time is protected only from a kernel that holds a pointer to it. On other devices that pointer is all that
// there is to see.
#pragma once

#include "checker/tracking/records.hpp"

namespace checker {

// The host's bytes in `source` go to `offset` of the block.
void note_pointers(Block& block, size_t offset, Span source);
// The same for a command that copies or fills.
void carry_pointers(const Command& command);
// Finds the launch's suspects. It may let go of the lock for a while.
void follow_pointers(Command& launch, const Kernel& kernel);
// A thread of the driver's has touched the allocation.
void blame_running_kernel(Block& block, const Touch& touch);

}  // namespace checker
