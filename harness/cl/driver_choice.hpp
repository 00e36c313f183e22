// Shows the loader one driver, through a folder with one .icd file: the only way that both loaders know.
#pragma once

#include <fstream>
#include <map>

#include "harness/os/files.hpp"

namespace svmcheck::cl {

class DriverChoice {
 public:
  explicit DriverChoice(const std::string& library) { std::ofstream(folder_.path() / "driver.icd") << library << '\n'; }

  // It holds while this lives. An empty value stands for none.
  std::map<std::string, std::string> environment() const {
    return {{"OCL_ICD_VENDORS", folder_.path().string() + "/"}, {"OCL_ICD_FILENAMES", ""}, {"OPENCL_VENDOR_PATH", ""}};
  }

 private:
  os::TemporaryFolder folder_;
};

}  // namespace svmcheck::cl
