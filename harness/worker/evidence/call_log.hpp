// The latest calls of a case, among which the trail of a failure is found.
#pragma once

#include "harness/results/evidence.hpp"

namespace svmcheck::evidence {

struct LoggedCall {
  Step step;                                // Of a call that is no command, only the settings.
  std::array<std::uint64_t, 4> storages{};  // The keys of the first few that it takes; 0 for the rest.
  std::uint64_t kernel = 0;
  std::uint64_t host = 0;  // The program's end of a transfer, or a mapped region.
  std::uint64_t host_size = 0;

  bool is_command() const { return step.manners != 0; }
};

class CallLog {
 public:
  void clear() { calls_.clear(); }
  void add(const LoggedCall& call);
  // The latest command was a map, and has returned this.
  void mapped_at(std::uint64_t address);

  // `address` is that of the bytes that were found wrong, and `storage` the key of the SVM or USM that holds them.
  // Either may be 0. Where no command has brought those bytes, the trail is that of the latest command's memory.
  Trail trail_to(std::uint64_t address, std::uint64_t storage) const;

 private:
  std::vector<LoggedCall> calls_;
};

}  // namespace svmcheck::evidence
