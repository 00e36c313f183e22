// A library that gives a Windows program under Wine all of Linux's PoCL. Wine's own OpenCL.dll has only the functions
// of OpenCL 1.2, and no callbacks. But it hands out the driver's own handles, and so the driver's table of functions.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace forwarder {

// Every argument in OpenCL is an integer or a pointer, and no function has more than 14. So one signature serves all:
// arguments past a function's own are read from the caller's stack, and ignored.
using Word = std::uint64_t;
using Arguments = std::array<Word, 14>;

// Where `function` takes a callback, puts in its place one that Linux can call on any thread.
void translate_callback(std::string_view function, Arguments& arguments);

// Called with each mapping. These variables steer it:
//   MISBEHAVE         crash, crash_on_thread, overrun, abort, exit or hang
//   MISBEHAVE_OFFSET  the offset of the map in which to do it
//   MISBEHAVE_LOG     a file that is written before the misdeed
void misbehave(Word offset, char* mapped);

}  // namespace forwarder
