// What the traits of a memory kind mean for the steps of a sequence.
#pragma once

#include "harness/memory/kind.hpp"

namespace svmcheck::explore {

// What else a step can make. An `image` step names the kind of buffer whose flags it takes.
inline constexpr Kind host_kind{"host", "Ordinary host memory", trait::direct | trait::described};
inline constexpr Kind image_kind{"image", "Image", trait::described};

inline bool is_buffer(const Kind* kind) { return kind->has(trait::buffer_calls); }
// From clSVMAlloc.
inline bool is_svm(const Kind* kind) { return kind->has(trait::svm_calls | trait::allocated); }
inline bool is_usm(const Kind* kind) { return kind->has(trait::usm_calls); }
inline bool is_direct(const Kind* kind) { return kind->has(trait::direct); }
inline bool is_coarse(const Kind* kind) { return is_svm(kind) && !is_direct(kind); }
inline bool is_fine(const Kind* kind) { return kind->has(trait::svm_calls | trait::direct); }
inline bool is_plain(const Kind* kind) { return kind == &host_kind || kind->has(trait::system); }
inline bool has_address(const Kind* kind) { return kind->has(trait::pointers); }
// Only its own `create` knows how it is made. It takes no flags or placement, and lasts to the end of its context.
inline bool is_opaque(const Kind* kind) { return !kind->has(trait::described); }
// It is created with its contents.
inline bool takes_host_ptr(const Kind* kind) {
  return !is_opaque(kind) && kind->has_any(trait::copied | trait::host_ptr);
}
// Whether an `alloc` step can name it. The others are what `view` and `skew` make of these.
inline bool is_allocatable(const Kind* kind) {
  return kind->has_any(trait::buffer_calls | trait::svm_calls | trait::usm_calls) && kind->base.empty() &&
         !kind->has(trait::unaligned);
}

}  // namespace svmcheck::explore
