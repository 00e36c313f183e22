// Memory that a kernel reaches only through a table of pointers.
#pragma once

#include "suites/chase/graph.hpp"
#include "suites/sections.hpp"

namespace svmcheck {

inline const Rule svm_declared{
    "exec_info.svm_pointers", FaultClass::data, section::exec_info, "2.0",
    "A kernel can read and write every allocation in its CL_KERNEL_EXEC_INFO_SVM_PTRS set, and "
    "sees its latest contents."};
inline const Rule usm_declared{
    "exec_info.usm_pointers", FaultClass::data, section::usm, "1.0",
    "A kernel can read and write every allocation in its CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL set, "
    "and sees its latest contents."};
inline const Rule addresses_declared{
    "exec_info.device_pointers", FaultClass::data, section::device_address, "3.0",
    "A kernel can read and write every buffer in its CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT "
    "set, and sees its latest contents."};

class Indirect {
 public:
  enum class Access { change, read };

  // The table is the kernel's only argument. It points at the first, a middle and the last byte of each target, and
  // has one NULL entry.
  Indirect(Case& test, const Kind& table_kind, std::vector<Memory*> targets, Access access = Access::change);

  const std::vector<Memory*>& targets() const { return targets_; }
  Memory& table() const { return *table_; }
  // A new kernel object whose arguments are set, and nothing declared.
  Launch& kernel() const { return aim(test_.kernel("pointers.cl", "follow")); }
  Launch& aim(Launch& launch) const;
  // Has the table point at other targets, at most as many as at first. The kernel's arguments stay as they are.
  void point_at(std::vector<Memory*> targets);
  // Launches a kernel that is aimed at this table, and updates what the table and the targets must hold.
  void run(Launch& launch, cl::On on);
  void expect_right(cl_command_queue queue = nullptr);
  void run_and_check(Launch& launch) {
    run(launch, test_.later());
    expect_right();
  }

 private:
  std::vector<layout::Slot> fresh_slots() const;

  Case& test_;
  Access access_;
  std::vector<Memory*> targets_;
  Memory* table_;
};

std::vector<Memory*> allocate_several(Case& test, const Kind& kind, std::size_t count, std::size_t size = 300);

}  // namespace svmcheck
