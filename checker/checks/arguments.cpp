#include "checker/checks/arguments.hpp"

#include "checker/checks/frees.hpp"
#include "checker/checks/report.hpp"
#include "checker/tracking/allocations.hpp"

namespace checker {
namespace {

void judge_context(const Command& command, Block& block) {
  if (!block.is_allocation() || block.context == command.context) return;
  report(Finding("wrong_context", command.origin,
                 "The program gives " + name_of(command.origin) + " " + block.noun + " of another context.")
             .in(block));
}

}  // namespace

void judge_pointer_range(const Command& command, Block& block, Span range) {
  // What the host may touch is host memory to any context.
  if (!block.host_visible && block.mappings.empty()) judge_context(command, block);
  if (block.whole().contains(range)) return;
  report(Finding("out_of_bounds", command.origin,
                 std::string(command.origin.call) + " takes " + std::to_string(range.size()) + " bytes from byte " +
                     std::to_string(range.begin) + " of an allocation of " + std::to_string(block.size) + ".")
             .in(block));
}

void judge_fill(const Command& command, uintptr_t start, size_t size, size_t pattern_size) {
  const bool is_a_type = std::has_single_bit(pattern_size) && pattern_size <= 128;
  if (is_a_type && start % pattern_size == 0 && size % pattern_size == 0) return;
  Finding finding("misaligned_fill", command.origin,
                  "A fill has a pattern of " + std::to_string(pattern_size) + " bytes, " +
                      (!is_a_type                  ? "which is the size of no OpenCL type."
                       : start % pattern_size != 0 ? "and does not start at a multiple of that."
                                                   : "and a size that is no multiple of that."));
  report(command.uses.empty() ? finding : finding.in(*command.uses.front().block));
}

void judge_argument(const Command& launch, const Parameter& parameter, const Use& use) {
  Block& block = *use.block;
  if (!use.memory) judge_context(launch, block);
  if (block.host_view != 0) judge_alignment(launch, parameter, block.host_view + use.start, &block);
  const bool read_only = use.memory ? (use.memory->flags & CL_MEM_READ_ONLY) != 0 : block.read_only;
  if (read_only && parameter.writes == Writes::surely) {
    report(Finding("write_to_read_only", launch.origin,
                   "The kernel " + launch.origin.kernel + " stores to an argument that was made with CL_MEM_READ_ONLY.")
               .in(block));
  }
}

void judge_alignment(const Command& launch, const Parameter& parameter, uintptr_t address, Block* block) {
  const size_t alignment = size_of_type(parameter.type);
  if (alignment == 0 && block != nullptr && address % 128 != 0)
    note_off({"misaligned_pointer"}, "a parameter's type is not known, or is not a built-in one");
  if (alignment == 0 || address % alignment == 0) return;
  Finding finding("misaligned_pointer", launch.origin,
                  "The kernel " + launch.origin.kernel + " takes a pointer to " + parameter.type + ", and gets one " +
                      std::to_string(address % alignment) + " bytes past a multiple of " + std::to_string(alignment) +
                      ".");
  report(block != nullptr ? finding.in(*block) : finding);
}

void judge_svm_flags(const Call& call, const Context& context, cl_svm_mem_flags flags) {
  const auto lacks = [&](cl_svm_mem_flags flag, cl_device_svm_capabilities capability) {
    return (flags & flag) != 0 && (context.svm & capability) == 0;
  };
  const char* const lacking = context.svm == 0                                                       ? "SVM"
                              : lacks(CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_BUFFER) ? "fine-grain SVM"
                              : lacks(CL_MEM_SVM_ATOMICS, CL_DEVICE_SVM_ATOMICS) ? "SVM with atomics"
                                                                                 : nullptr;
  if (lacking == nullptr) return;
  report({"unclaimed_capability", call.origin(),
          std::string("clSVMAlloc asks for ") + lacking + ", which no device of the context claims."});
}

void judge_svm_pointer(const Origin& origin, cl_device_svm_capabilities claimed, const void* pointer) {
  if (claimed == 0)
    return report({"unclaimed_capability", origin, std::string(origin.call) + " is called on a device with no SVM."});
  if (pointer == nullptr || block_at(address_of(pointer))) return;
  // Where any memory is SVM, a freed allocation's address may be in honest use again.
  if ((claimed & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0) return note_use("svm_system");
  if (const auto freed = freed_block_at(address_of(pointer)); freed && freed->address == address_of(pointer))
    return report_freed_use(origin, address_of(pointer));
  report(
      {"unclaimed_capability", origin,
       std::string(origin.call) + " gets a pointer that is not from clSVMAlloc, and the device claims no system SVM."});
}

void judge_system_flag(const Call& call, const Kernel& kernel) {
  if ((kernel.context->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0) return note_use("svm_system");
  Origin origin = call.origin();
  origin.kernel = kernel.name;
  report(
      {"unclaimed_capability", origin, "The kernel is told to use system SVM, which no device of the context claims."});
}

}  // namespace checker
