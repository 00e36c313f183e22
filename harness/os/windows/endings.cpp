#include "harness/os/windows/endings.hpp"

#include <fmt/format.h>

#include <map>

namespace svmcheck::os {

std::string ending_of(std::uint32_t code) {
  static const std::map<std::uint32_t, const char*> names{{aborted, "abort()"},
                                                          {stopped_by_parent, "its parent"},
                                                          {0x80000002, "a misaligned access"},
                                                          {0x80000003, "a breakpoint"},
                                                          {0xC0000005, "an access violation"},
                                                          {0xC0000006, "a page that could not be read in"},
                                                          {0xC000001D, "an illegal instruction"},
                                                          {0xC0000094, "a division by zero"},
                                                          {0xC00000FD, "a stack overflow"},
                                                          {0xC0000374, "a corrupted heap"},
                                                          {0xC0000409, "abort() or a failed security check"},
                                                          {0xE06D7363, "an uncaught C++ exception"}};
  const auto found = names.find(code);
  if (found != names.end()) return fmt::format("was killed by {} (0x{:08X})", found->second, code);
  // Exceptions have the top bit set; so has exit(-1).
  if (code >= 0x80000000 && code < 0xFFFF0000) return fmt::format("was killed by exception 0x{:08X}", code);
  return fmt::format("exited with code {}", static_cast<std::int32_t>(code));
}

}  // namespace svmcheck::os
