// How this process takes signals. Ctrl-C and its like are a request to stop in good order.
#pragma once

namespace svmcheck::os {

// Makes a file-size limit a write error like a full disk, and lets children be waited for, whatever the parent set.
void prepare_signals();
// Catches SIGINT, SIGTERM and SIGHUP from here on, and makes a closed pipe an error that a write returns.
void catch_interrupts();
bool interrupted();

}  // namespace svmcheck::os
