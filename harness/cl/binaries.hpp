// Program binaries that a run's workers pass on to each other, for a driver that keeps no cache of its own. Any other
// driver never sees a binary: making one may cost it far more than a build.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "harness/cl/handles.hpp"

namespace svmcheck::cl {

// From here on, builds for this device use and add to the binaries in `folder`. They are kept once a program has been
// slow to build for a second time. With `may_probe`, one worker builds its first program twice to find out.
void share_binaries(cl_device_id device, std::filesystem::path folder, bool may_probe);

// A program for `devices`, which are `whole` or parts of it: from the binary, where there is one that the driver takes,
// and otherwise that of `from_source`.
Program load_or_build(cl_context context, cl_device_id whole, std::span<const cl_device_id> devices,
                      std::string_view source, const std::string& options, const std::function<Program()>& from_source);

}  // namespace svmcheck::cl
