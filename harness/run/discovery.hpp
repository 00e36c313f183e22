// Finds the devices, with one short-lived worker for each driver.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

struct Discovery {
  std::vector<Device> devices;
  std::vector<std::string> notes;     // A line for each driver that gave no device.
  std::vector<Device> died;           // One in place of each driver that died when loaded, with that as its result.
  bool chosen_driver_failed = false;  // One that --icd named did not load.
};

// `drivers` are --icd arguments. With none, and no device from the system's list, its usual libraries are tried. A
// driver that says nothing for `patience` seconds is given up.
Discovery discover(const std::vector<std::string>& drivers, double patience = 60);

// A selector picks nothing, so there is no device to give a verdict on: exit code 3.
struct NoDevice : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Keeps the devices that any selector picks; all of them when there is none. Throws NoDevice.
std::vector<Device> chosen_devices(const std::vector<Device>& devices, const std::vector<std::string>& selectors);

}  // namespace svmcheck
