// The steps that the commands which use devices have in common.
#pragma once

#include "cli/output.hpp"

namespace svmcheck {

// The selected cases, and every requirement. Throws InputError for a filter that matches no case.
Catalog selected_cases(const Catalog& all, const Selection& selection);

// Gives the run its host and the devices that its selection picks. When a driver that was asked for does not load,
// the others still run, but this returns false: the run can then never be complete. `died` gets a device for each
// other driver that died when loaded, unless devices were picked.
bool find_devices(Run& run, const std::vector<std::string>& drivers, std::optional<double> timeout = std::nullopt,
                  std::vector<Device>* died = nullptr);
// Adds those devices, whose result is that death.
void add_dead_drivers(Run& run, const std::vector<Device>& died);
// Adds the times of a part of the work that `device` has had, and the deaths of its workers.
void add_part(Run& run, Device& device, const Run& part);

// Writes the result files into `out`, and prints the causes, the matrix, the verdict and the page's path. The
// run's causes must have been found.
void conclude(const Run& run, const Verdict& verdict, const ResultsFolder& out);

}  // namespace svmcheck
