// Invalid fills, of buffers, SVM and USM.
#include "suites/errors/refusals.hpp"

namespace svmcheck {
namespace {

Misuse a_fill(Range range, std::size_t pattern_size) {
  return [=](const Attempt& a) { return a.memory().fill(a.on, range, a.host, pattern_size); };
}

// From an address that is a multiple of the pattern's size, so that nothing else is wrong.
Misuse with_pattern_of(std::size_t size) {
  return [=](const Attempt& a) {
    const std::size_t past =
        a.test.kind().has(trait::buffer_calls) ? 0 : reinterpret_cast<std::uintptr_t>(a.memory().address()) % size;
    return a_fill({(size - past) % size, 8 * size}, size)(a);
  };
}

Refusals pattern_refusals(const char* limit_since = nullptr) {
  return {
      {"null_pattern", CL_INVALID_VALUE, "the pattern is NULL", without_host(a_fill({0, 64}, 4))},
      {"pattern_size_zero", CL_INVALID_VALUE, "the pattern's size is zero", a_fill({0, 64}, 0)},
      {"pattern_size_odd", CL_INVALID_VALUE, "the pattern's size is no power of two", with_pattern_of(12)},
      {"pattern_too_large", CL_INVALID_VALUE, "the pattern has more than 128 bytes", with_pattern_of(256), limit_since},
      {"size_misaligned", CL_INVALID_VALUE, "the size is no multiple of the pattern's", a_fill({0, 68}, 8)}};
}

const Refusals range_refusals{
    {"past_the_end", CL_INVALID_VALUE, "the range ends beyond the buffer", a_fill({4, Attempt::size}, 4)},
    {"offset_misaligned", CL_INVALID_VALUE, "the offset is no multiple of the pattern's size", a_fill({4, 64}, 8)}};

template <auto& fill>
Refusals address_refusals() {
  return {{"null_pointer", CL_INVALID_VALUE, "the address is NULL",
           [](const Attempt& a) { return fill(a.on.queue, nullptr, a.host, 4, 64, SVMCHECK_EVENTS(a.on)); }},
          {"misaligned", CL_INVALID_VALUE, "the address is no multiple of the pattern's size", a_fill({4, 64}, 8)}};
}

// Invalid calls of clEnqueueFillBuffer.
COMMAND_REFUSALS(fill_buffer, any::plain_buffer, enqueuing, range_refusals + pattern_refusals())
// Invalid calls of clEnqueueSVMMemFill.
COMMAND_REFUSALS(svm_fill, any::coarse_svm, enqueuing,
                 address_refusals<cl::api::clEnqueueSVMMemFill>() + pattern_refusals())
// Invalid calls of clEnqueueMemFillINTEL.
// USM calls its limit on the pattern unresolved.
COMMAND_REFUSALS(usm_fill, any::device_usm, enqueuing,
                 address_refusals<cl::api::clEnqueueMemFillINTEL>() + pattern_refusals(not_settled))

}  // namespace
}  // namespace svmcheck
