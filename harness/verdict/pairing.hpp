// Which device of a baseline each device of a run is, though names and order change across upgrades.
#pragma once

#include "harness/verdict/baseline.hpp"

namespace svmcheck {

struct Pairing {
  std::vector<std::optional<std::size_t>> old_of_new;  // For each new device, its place in the baseline.
  std::vector<std::size_t> missing;                    // Baseline devices that no new device can be.
  std::set<std::size_t> undecided;                     // New devices that could be more than one.
  std::vector<std::string> ambiguous;                  // A message for each such group.

  const BaselineDevice* partner(const Baseline& baseline, std::size_t new_index) const;
};

// `pairs` are OLD=NEW, each side a selector that picks one device.
Pairing pair_devices(const Baseline& baseline, const std::vector<Device>& devices,
                     const std::vector<std::string>& pairs);

}  // namespace svmcheck
