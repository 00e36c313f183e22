#include "checker/checks/witness.hpp"

#include "checker/checks/report.hpp"
#include "checker/tracking/records.hpp"

namespace checker {

void witness(std::string_view check, const Origin& command, Subject subject, const char* deed) {
  const Lock lock;
  std::shared_ptr<Block> block;
  if (const auto memory = find<Memory>(subject.handle)) block = memory->block;
  if (const auto next = addressable_blocks().lower_bound(subject.span.begin);
      !block && next != addressable_blocks().end() && next->first < subject.span.end)
    block = next->second;
  if (!block || !block->findings.empty() || !block->context->judged) return;
  std::string what = name_of(command) + " " + deed + ".";
  if (what.starts_with("the ")) what[0] = 'T';
  report(Finding(check, command, what).in(*block));
  block->findings.clear();
}

void witness_change(const Origin& kernel, const void* handle) {
  const Lock lock;
  const auto memory = find<Memory>(handle);
  if (!memory) return;
  memory->block->stale.add(memory->range);
  memory->block->last_use = kernel;
}

void witness_free(Span span) {
  const Lock lock;
  Watch::forget_freed(span);
}

void rearm_watches() {
  const Lock lock;
  Watch::rearm(true);
}

}  // namespace checker
