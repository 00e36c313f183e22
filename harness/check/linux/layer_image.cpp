#include "harness/check/linux/layer_image.hpp"

#include <cstdint>

asm(".pushsection .rodata\n"
    ".globl svmcheck_layer_bytes, svmcheck_layer_size\n"
    ".hidden svmcheck_layer_bytes, svmcheck_layer_size\n"
    ".balign 4\n"
    "svmcheck_layer_size: .4byte 1f - svmcheck_layer_bytes\n"
    "svmcheck_layer_bytes: .incbin \"" SVMCHECK_LAYER_FILE
    "\"\n"
    "1: .balign 4\n"
    ".popsection\n");

extern "C" const char svmcheck_layer_bytes[];
extern "C" const std::uint32_t svmcheck_layer_size;

namespace svmcheck::check {

std::string_view layer_image() { return {svmcheck_layer_bytes, svmcheck_layer_size}; }

}  // namespace svmcheck::check
