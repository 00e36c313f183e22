// The end of allocations and objects: too early, twice, wrongly or never. All of these functions need the lock.
#pragma once

#include "checker/tracking/order.hpp"

namespace checker {

// The live allocation of that family which starts at `pointer`, even if its context is another.
std::shared_ptr<Block> judge_freed_pointer(const Origin& origin, const Context& context, Storage storage,
                                           const void* pointer);
// `ancestry` is that of an enqueued free. True if the allocation is still needed.
bool judge_free(const Origin& origin, Block& block, Ancestry* ancestry);
void report_freed_use(const Origin& origin, uintptr_t address);

void report_abandoned_map(Block& block, const Mapping& mapping);
// When the process ends.
void report_leaks();

}  // namespace checker
