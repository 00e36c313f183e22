// The changes that a worker can make to a case's calls, to see whether one avoids its failure.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace svmcheck::protocol {

struct Remedy {
  enum class Change { finish_after, finish_before, non_blocking, in_order, indirect_access };

  Change change = Change::finish_after;
  std::string call;  // The one to change; empty for all that it can apply to.

  // As CaseInfo::treatment, such as "finish_after clEnqueueWriteBuffer".
  std::string treatment() const;
  // Empty for a treatment that is no remedy.
  static std::optional<Remedy> parse(std::string_view treatment);
};

}  // namespace svmcheck::protocol
