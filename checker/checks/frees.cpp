#include "checker/checks/frees.hpp"

#include "checker/checks/report.hpp"
#include "checker/tracking/allocations.hpp"

namespace checker {
namespace {

bool is_answerable(const Context& context) { return context.judged && !context.inherited; }

}  // namespace

std::shared_ptr<Block> judge_freed_pointer(const Origin& origin, const Context& context, Storage storage,
                                           const void* pointer) {
  if (pointer == nullptr) return nullptr;
  const std::string call = origin.call;
  auto block = block_at(address_of(pointer));
  if (!block) block = freed_block_at(address_of(pointer));
  const bool fits = block && block->address == address_of(pointer) && block->storage == storage;
  if (!fits) {
    Finding finding("invalid_free", origin,
                    call + " gets a pointer that is not the start of an allocation of its own.");
    report(block && !block->freed ? finding.in(*block) : finding);
    return nullptr;
  }
  if (const auto& first = block->freed ? block->freed : block->doomed) {
    report(Finding("double_free", origin, call + " frees " + block->noun + " for the second time.")
               .in(*block)
               .also("first freed", *first));
    return nullptr;
  }
  if (block->context.get() != &context)
    report(Finding("wrong_context", origin, call + " frees " + block->noun + " of another context.").in(*block));
  return block;
}

bool judge_free(const Origin& origin, Block& block, Ancestry* ancestry) {
  if (!block.context->judged) return false;
  const std::string deed = std::string(origin.call) + " frees " + block.noun;
  for (auto use = block.uses.rbegin(); use != block.uses.rend(); ++use) {
    const Command& user = *(*use)->command;
    if (ancestry != nullptr && ancestry->includes(user)) continue;
    report(Finding("free_in_use", origin, deed + " that " + name_of(user.origin) + " may still be using.")
               .in(block)
               .also("enqueued", user.origin));
    return true;
  }
  // The buffer may yet be released before an enqueued free runs.
  if (block.memory_objects == 0 || ancestry != nullptr) return false;
  report(Finding("free_in_use", origin, deed + " under a buffer that has not been released.").in(block));
  return true;
}

void report_freed_use(const Origin& origin, uintptr_t address) {
  Finding finding("use_after_free", origin,
                  "The program gives " + name_of(origin) + " an allocation that it has freed.");
  const auto block = freed_block_at(address);
  report(block ? finding.in(*block).also("freed", *block->freed) : finding);
}

void report_abandoned_map(Block& block, const Mapping& mapping) {
  if (!is_answerable(*block.context) || mapping.shape.bounds().empty()) return;
  report(Finding("leak", mapping.made, std::string("A region from ") + mapping.made.call + " is never unmapped.")
             .in(block));
}

void report_leaks() {
  for (const auto& [address, block] : addressable_blocks()) {
    if (!block->is_allocation() || block->doomed || !is_answerable(*block->context)) continue;
    report(Finding("leak", block->made, std::string("An allocation from ") + block->made.call + " is never freed.")
               .in(*block));
  }
  for (const auto& object : all_objects()) {
    if (object->references == 0 || !object->context || !is_answerable(*object->context)) continue;
    const auto memory = std::dynamic_pointer_cast<Memory>(object);
    // A context that lasts as long as the process keeps its queues, programs and kernels by design.
    if (object->context->references > 0 && !memory && !std::dynamic_pointer_cast<Event>(object)) continue;
    Finding finding("leak", object->made,
                    std::string("The program never releases ") + object->noun + " from " + object->made.call + ".");
    if (const auto kernel = std::dynamic_pointer_cast<Kernel>(object)) finding.origin.kernel = kernel->name;
    report(memory ? finding.in(*memory->block) : finding);
  }
}

}  // namespace checker
