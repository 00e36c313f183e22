// Shows the loader one driver, through a folder with one .icd file: the only way that both loaders know.
#pragma once

#include <fstream>
#include <map>

#include "harness/os/files.hpp"
#include "harness/os/opencl_places.hpp"

namespace svmcheck::cl {

class DriverChoice {
 public:
  explicit DriverChoice(const std::string& library) : library_(library) {
    std::ofstream(folder_.path() / "driver.icd") << library << '\n';
  }

  // It holds while this lives. An empty value stands for none.
  std::map<std::string, std::string> environment() const {
    return os::loader_settings(library_, folder_.path().string());
  }

 private:
  std::string library_;
  os::TemporaryFolder folder_;
};

}  // namespace svmcheck::cl
