// The functions of c/reference.c, which say what every byte must hold.
#pragma once

#include <cstddef>

namespace svmcheck::explore {
extern "C" {
void write_pattern(unsigned char* bytes, std::size_t size, unsigned key);
void set_twin(unsigned number);
void write_poison(unsigned char* bytes, const unsigned char* expected, std::size_t size);
void store_link(unsigned char* link, const unsigned char* target);
void write_fill_pattern(unsigned char* bytes, std::size_t size, unsigned key, unsigned variant);
void model_fill(unsigned char* bytes, std::size_t size, std::size_t pattern_size, unsigned key, unsigned variant);
void model_rect(unsigned char* target, std::size_t row_pitch, std::size_t slice_pitch, const unsigned char* source,
                std::size_t source_row_pitch, std::size_t source_slice_pitch, std::size_t width, std::size_t rows,
                std::size_t slices);
void model_mix(unsigned char* target, const unsigned char* source, std::size_t size, unsigned key, unsigned overwrite);
void model_records(unsigned char* bytes, std::size_t count, unsigned key);
void model_update(unsigned char* bytes, std::size_t pairs, unsigned operation, unsigned key);
}
}  // namespace svmcheck::explore
