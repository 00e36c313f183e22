// Which address a kernel's pointer argument has on the device.
#pragma once

#include "suites/chase/graph.hpp"

namespace svmcheck {

// A kernel whose argument 0 is the pointer in question. It is not followed.
inline Launch& address_noter(Case& test) { return test.kernel("pointers.cl", "note_address"); }

inline void expect_argument_address(Case& test, Launch& noter, Byte* expected) {
  Memory& noted = test.allocate(kind_named("buffer"), sizeof(layout::Slot));
  noter.set(1, noted);
  std::vector<layout::Slot> slots = records_in<layout::Slot>(noted);
  slots[0].target = expected;
  expect_records(noted, noter.run(test.later(), 1), slots);
  noted.expect_read_gives();
}

}  // namespace svmcheck
