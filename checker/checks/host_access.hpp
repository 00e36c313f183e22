// What the host may do to which memory at the moment, kept as watches. All of these functions need the lock.
#pragma once

#include <chrono>

#include "checker/tracking/records.hpp"

namespace checker {

// Makes the block's watches fit its state.
void refresh_watches(Block& block);
// `solid` is false if other data may lie within the block.
void start_watching_host_ptr(Block& block, bool solid);

// The driver has given the mapping its addresses.
void start_watching_mapping(Block& block, Mapping& mapping);

// The life of a command: it is about to go to the driver; it is both accepted and started; its call is about to
// return; it is no longer pending.
void before_command(Command& command);
void take_effect(Command& command);
void before_host_resumes(const std::shared_ptr<Command>& command);
void after_command(Command& command);

// Whether the layer will want to ask the driver how far the command is.
bool needs_progress(const Command& command);
// Lets go of the lock until the driver has run the command, or for as long as given. The host learns nothing by it.
void await_briefly(const Command& command, std::chrono::nanoseconds longest);

// Perturb/ runs commands late by itself, and gives junk for what is undefined.
inline bool perturbing = false;

}  // namespace checker
