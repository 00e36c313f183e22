#include "harness/explore/program/arguments.hpp"

namespace svmcheck::explore {

Argument map_flags(Mode mode) {
  if (mode == Mode::read_write) return SVMCHECK_CONSTANT(CL_MAP_READ | CL_MAP_WRITE);
  if (mode == Mode::invalidate) return SVMCHECK_CONSTANT(CL_MAP_WRITE_INVALIDATE_REGION);
  return mode == Mode::read ? SVMCHECK_CONSTANT(CL_MAP_READ) : SVMCHECK_CONSTANT(CL_MAP_WRITE);
}

Argument flags_of(const Kind* kind, Mode mode) {
  static const std::map<Mode, Argument> access{
      {Mode::none, SVMCHECK_CONSTANT(CL_MEM_READ_WRITE)},
      {Mode::read_only, SVMCHECK_CONSTANT(CL_MEM_READ_ONLY)},
      {Mode::write_only, SVMCHECK_CONSTANT(CL_MEM_WRITE_ONLY)},
      {Mode::host_read_only, SVMCHECK_CONSTANT(CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY)},
      {Mode::host_write_only, SVMCHECK_CONSTANT(CL_MEM_READ_WRITE | CL_MEM_HOST_WRITE_ONLY)},
      {Mode::host_no_access, SVMCHECK_CONSTANT(CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS)}};
  Argument flags = access.at(mode);
  for (Number left = kind != nullptr ? kind->flags : 0; left != 0; left &= left - 1) {
    const Argument bit = spelled(left & ~(left - 1));
    flags.text += " | " + bit.text;
    flags.number |= bit.number;
  }
  return flags;
}

Argument spelled(Number value) {
  static const Argument names[] = {SVMCHECK_CONSTANT(CL_MEM_USE_HOST_PTR),
                                   SVMCHECK_CONSTANT(CL_MEM_ALLOC_HOST_PTR),
                                   SVMCHECK_CONSTANT(CL_MEM_COPY_HOST_PTR),
                                   SVMCHECK_CONSTANT(CL_MEM_SVM_FINE_GRAIN_BUFFER),
                                   SVMCHECK_CONSTANT(CL_MEM_SVM_ATOMICS),
                                   SVMCHECK_CONSTANT(CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT),
                                   SVMCHECK_CONSTANT(CL_KERNEL_EXEC_INFO_SVM_PTRS),
                                   SVMCHECK_CONSTANT(CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL),
                                   SVMCHECK_CONSTANT(CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT),
                                   SVMCHECK_CONSTANT(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM),
                                   SVMCHECK_CONSTANT(CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL),
                                   SVMCHECK_CONSTANT(CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL),
                                   SVMCHECK_CONSTANT(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL)};
  for (const Argument& name : names) {
    if (name.number == value) return name;
  }
  return {Form::constants, std::to_string(value), value};
}

}  // namespace svmcheck::explore
