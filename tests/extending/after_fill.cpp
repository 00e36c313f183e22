// The example of a scenario that release 0.1.0 documented, which must go on compiling as it stands.
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule fill_then_map{"map.shows_fill", FaultClass::data, section::mapping, "1.2",
                         "A map shows what a fill has left in the region."};

SCENARIO(map, after_fill, fill_then_map,
         over(kinds_with(trait::maps | trait::fills)).with(Parameters<std::size_t>{{"byte", 1}, {"wide", 64}})) {
  Memory& memory = allocate();
  memory.fill(later(), paged({128, 4096}), parameter());

  memory.map(now(), CL_MAP_READ, memory.whole()).expect_current().unmap(later());
}

}  // namespace
}  // namespace svmcheck
