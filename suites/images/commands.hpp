// The enqueue calls on images, for the rows of suites/commands.cpp. Only the copies to and from a buffer use `memory`.
#pragma once

#include "suites/commands.hpp"

namespace svmcheck {

Issue prepare_read_image(Case& test, Memory& memory);
Issue prepare_write_image(Case& test, Memory& memory);
Issue prepare_fill_image(Case& test, Memory& memory);
Issue prepare_copy_image(Case& test, Memory& memory);
Issue prepare_image_to_buffer(Case& test, Memory& memory);
Issue prepare_buffer_to_image(Case& test, Memory& memory);
Issue prepare_map_image(Case& test, Memory& memory);
Issue prepare_map_image_for_writing(Case& test, Memory& memory);
Issue prepare_unmap_image(Case& test, Memory& memory);

}  // namespace svmcheck
