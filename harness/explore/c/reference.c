// What each step does to bytes, on the host. svmcheck runs this code, and copies into a reproducer the marked parts
// that it needs.
#include <stdint.h>
#include <string.h>

//@ write_pattern
// Data that depend on the key and on the position.
static _Thread_local unsigned twin;
void write_pattern(unsigned char* bytes, size_t size, unsigned key) {
  uint64_t counter = (key + 1 + 65536 * twin) * 0xbf58476d1ce4e5b9u;
  size_t i = 0;
  for (; i + 8 <= size; i += 8, counter += 0x9e3779b97f4a7c15u) {
    const uint64_t word = counter ^ counter >> 29;
    memcpy(bytes + i, &word, 8);
  }
  for (counter ^= counter >> 29; i < size; ++i, counter >>= 8) bytes[i] = (unsigned char)counter;
}

//@ set_twin
// Gives each of the threads that run the same steps its own data from write_pattern.
void set_twin(unsigned number) { twin = number; }

//@ write_poison
// Makes an output differ from what is expected in every byte, so that it cannot pass unwritten.
void write_poison(unsigned char* bytes, const unsigned char* expected, size_t size) {
  for (size_t i = 0; i < size; ++i) bytes[i] = (unsigned char)~expected[i];
}

//@ store_link
// A link is a pointer and its complement, and zeros up to 16 bytes.
void store_link(unsigned char* link, const unsigned char* target) {
  const uintptr_t words[16 / sizeof(uintptr_t)] = {(uintptr_t)target, ~(uintptr_t)target};
  memcpy(link, words, sizeof words);
}

//@ write_fill_pattern
// Variant 1 is all zeros, and variant 2 differs from variant 0 in its last byte only.
void write_fill_pattern(unsigned char* bytes, size_t size, unsigned key, unsigned variant) {
  write_pattern(bytes, size, key);
  if (variant == 1) memset(bytes, 0, size);
  if (variant == 2) bytes[size - 1] ^= 255;
}

//@ model_fill
void model_fill(unsigned char* bytes, size_t size, size_t pattern_size, unsigned key, unsigned variant) {
  write_fill_pattern(bytes, pattern_size, key, variant);
  for (size_t done = pattern_size; done < size; done *= 2)
    memcpy(bytes + done, bytes, done < size - done ? done : size - done);
}

//@ model_rect
void model_rect(unsigned char* target, size_t row_pitch, size_t slice_pitch, const unsigned char* source,
                size_t source_row_pitch, size_t source_slice_pitch, size_t width, size_t rows, size_t slices) {
  for (size_t z = 0; z < slices; ++z) {
    for (size_t y = 0; y < rows; ++y)
      memcpy(target + z * slice_pitch + y * row_pitch, source + z * source_slice_pitch + y * source_row_pitch, width);
  }
}

//@ model_mix
// What a kernel must do to the bytes that it changes.
void model_mix(unsigned char* target, const unsigned char* source, size_t size, unsigned key, unsigned overwrite) {
  for (size_t i = 0; i < size; ++i)
    target[i] = (unsigned char)((overwrite ? (unsigned)(i ^ i >> 8) : target[i] * 5u) + (source ? source[i] : 0) + key);
}

//@ model_records
// The members of a record lie at bytes 0, 8, 16 and 32 of its 48. The kernel sums them up in byte 1.
void model_records(unsigned char* bytes, size_t count, unsigned key) {
  for (; count > 0; --count, bytes += 48)
    bytes[1] = (unsigned char)(bytes[0] + bytes[8] + bytes[15] + bytes[17] + bytes[32] + bytes[47] + key);
}

//@ model_update
// What the kernel with atomics must do, in 256 work-items.
void model_update(unsigned char* bytes, size_t pairs, unsigned operation, unsigned key) {
  for (uint32_t i = 0; i < (operation == 9 ? 1 : pairs); ++i) {
    uint32_t pair[2];
    memcpy(pair, bytes + 8 * (size_t)i, 8);
    const uint32_t old = pair[0], value = (key + i) * 2654435761u;
    const uint32_t results[] = {
        old + value, old - value, old < value ? old : value, old > value ? old : value, old & value, old | value,
        old ^ value, value,       i % 2 ? old : value,       old + 65536 * key,         old};
    pair[0] = results[operation];
    if (operation != 9) pair[1] = operation == 10 ? key + 2 : old;
    memcpy(bytes + 8 * (size_t)i, pair, 8);
  }
}
