// Draws a program, scene by scene. A scene has only a few numbers for each dimension, so that its steps often meet. It
// plays a short motif of them over and over, with a look after each round and one small change before the next.
#pragma once

#include "suites/endurance/stock.hpp"

namespace svmcheck::endurance {

void play_program(Case& test, const Setting& setting);

}  // namespace svmcheck::endurance
