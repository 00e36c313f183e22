// Memory straight from the operating system.
#pragma once

#include <cstddef>

namespace svmcheck::os {

enum class Backing { private_pages, shared_pages, private_file, shared_file };
enum class Access { none, read, read_write };

std::size_t page_size();
// Throws std::bad_alloc, or std::runtime_error when a temporary file cannot be written.
void* map_pages(std::size_t size, Backing backing = Backing::private_pages);
void unmap_pages(void* pages, std::size_t size);
// Gives private pages back, and puts fresh ones at the same address.
void replace_pages(void* pages, std::size_t size);
bool protect_pages(void* pages, std::size_t size, Access access);
// Whether reading these bytes would not crash.
bool is_readable(const void* bytes, std::size_t size);
void prefer_huge_pages(void* pages, std::size_t size);
// The memory that this process occupies, once its heap has given back what is free.
std::size_t resident_bytes();

}  // namespace svmcheck::os
