// Shares SIGSEGV with the program: the layer's handler stays in front, and passes on what is not its own.
#pragma once

#include <cstdint>

namespace checker::os {

struct Fault {
  uintptr_t address;
  bool reads;  // an increment does both; neither is set where the processor does not say
  bool writes;
};

// True if the access is to be tried again.
using FaultHandler = bool (*)(Fault);

// Redirects the calls with which the program would replace the handler or block the signal.
void share_fault_signal(FaultHandler handler);
// Call before protecting pages. Returns why faults cannot be caught, or null.
const char* catch_faults();

}  // namespace checker::os
