// Spreads independent jobs over the machine's cores.
#pragma once

#include <cstddef>
#include <functional>

namespace svmcheck::os {

// Calls job(0) to job(count - 1), each once, and returns when all have ended. It throws what one of them threw.
void side_by_side(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace svmcheck::os
