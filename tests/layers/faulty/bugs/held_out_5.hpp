// A fifth set of bugs that are kept from those who write cases, by the mechanism that goes wrong.
#pragma once

#include "tests/layers/faulty/catalogue.hpp"

namespace faulty::history::held_out_5 {

std::span<const Bug> staging_bugs();
std::span<const Bug> dirty_bugs();
std::span<const Bug> cache_bugs();
std::span<const Bug> residency_bugs();
std::span<const Bug> deferred_bugs();
std::span<const Bug> neighbour_bugs();
std::span<const Bug> lifetime_bugs();

}  // namespace faulty::history::held_out_5
