// What perturb/ tells checks/. Its copies show offences that watching cannot. All of this takes the lock itself.
#pragma once

#include "checker/os/span.hpp"
#include "checker/tracking/call.hpp"

namespace checker {

// Memory as both sides know it: by an object's handle, or else by an allocation's addresses.
struct Subject {
  const void* handle;
  Span span;
};

// The enqueue call that this thread is passing on.
Origin origin_in_flight();
// `deed` goes on from the command's name. It is left out if watching has already explained the trace.
void witness(std::string_view check, const Origin& command, Subject subject, const char* deed);
// A kernel has changed the object's bytes.
void witness_change(const Origin& kernel, const void* handle);
// Perturb/ is about to free the copy behind a mapped pointer.
void witness_free(Span span);
// Perturb/ has done moving bytes, or a command has run.
void rearm_watches();

}  // namespace checker
