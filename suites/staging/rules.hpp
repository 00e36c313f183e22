// What the cases of this folder require.
#pragma once

#include "suites/sections.hpp"

namespace svmcheck {

inline const Rule any_number_of_commands{
    "staging.any_number_of_commands", FaultClass::data, section::transfers, "1.2",
    "Each of any number of commands in an in-order queue moves its own bytes, whatever stands before and behind it."};
inline const Rule any_size_and_shape{
    "staging.any_size_and_shape", FaultClass::data, section::transfers, "1.2",
    "A command moves every byte of its range and no other, whatever the size, offset, shape and pattern."};
inline const Rule host_memory_as_it_is{
    "staging.host_memory_as_it_is", FaultClass::data, section::transfers, "1.2",
    "A command takes host memory as it is at the time, whatever the driver has seen at that address before."};

}  // namespace svmcheck
