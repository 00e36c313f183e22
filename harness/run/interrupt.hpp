// Ctrl-C, and its like, as a request to stop in good order.
#pragma once

namespace svmcheck {

// Catches SIGINT, SIGTERM and SIGHUP from here on, and makes a closed pipe an error that a write returns.
void catch_interrupts();
bool interrupted();

}  // namespace svmcheck
