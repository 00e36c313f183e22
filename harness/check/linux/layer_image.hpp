// The layer's library, which travels inside the executable.
#pragma once

#include <string_view>

namespace svmcheck::check {

std::string_view layer_image();

}  // namespace svmcheck::check
