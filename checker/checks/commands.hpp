// Judges calls and commands by what the records say. All of these functions need the lock.
#pragma once

#include "checker/tracking/order.hpp"

namespace checker {

// Nothing holds the command back any more.
void judge_start(Command& command);
// The host is about to block until these have ended.
void judge_wait(const Call& call, const Origin& origin, const Commands& commands);

void judge_map(const Command& map);
void report_stray_unmap(const Command& unmap, Block& block);

}  // namespace checker
