// Changes the calls of a case as a programmer might, to see whether that avoids its failure.
#pragma once

#include "harness/protocol/remedies.hpp"

namespace svmcheck {

void begin_remedy(const protocol::Remedy& remedy);
// False when the case showed nothing about the remedy: it changed no call, or it would have had to wait for a user
// event that the case sets only later.
bool end_remedy();

}  // namespace svmcheck
