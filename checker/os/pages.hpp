// The protection of pages, and careful looks at memory that is not the layer's.
#pragma once

#include "checker/os/span.hpp"

namespace checker::os {

// From the weakest to the strongest.
enum class Protection { open, read_only, closed };

size_t page_size();
inline uintptr_t page_below(uintptr_t address) { return address & ~uintptr_t{page_size() - 1}; }
inline uintptr_t page_above(uintptr_t address) { return page_below(address + page_size() - 1); }

// The pages in which nothing but the span's data lie.
Span own_pages(Span span);
bool protect(Span pages, Protection protection);
bool is_writable(uintptr_t address);
bool on_this_stack(Span span);
// Copies the pieces one after the other. False, and no fault, if one is gone or closed.
bool read_safely(const std::vector<Span>& pieces, void* to);

}  // namespace checker::os
