// The worker's end of what harness/protocol/protocol.hpp describes.
#pragma once

#include "harness/results/evidence.hpp"
#include "harness/results/json.hpp"

namespace svmcheck {

// Also starts to publish each OpenCL call. False when no supervisor started this process.
bool open_channel();
void send_to_supervisor(const Json& message);
void wait_for_supervisor();
bool may_go_on();
// Tells the supervisor that this is no crash, and ends the process. A driver's exit handlers are slow, so they run
// only where they are being tested.
[[noreturn]] void end_worker(bool exit_handlers = false);
// The time that the main thread has spent inside OpenCL calls so far.
double driver_seconds();
// Where the supervisor reads a case's evidence, even after a crash.
evidence::Record& shared_evidence();

}  // namespace svmcheck
