// The flags that declare a whole kind of memory, and sets of several kinds at once.
#include "suites/boundaries.hpp"
#include "suites/exec_info/indirect.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule system_by_default{"exec_info.system_flag", FaultClass::data, section::exec_info, "2.0",
                             "With system SVM a kernel may reach any host memory with no declaration, unless its "
                             "system flag was last set to CL_FALSE."};

// A kernel follows pointers into malloc memory, with the system SVM flag set or left alone.
SCENARIO(exec_info, system_flag, system_by_default,
         over(any::system_svm)
             .with(Parameters<std::vector<cl_bool>>{
                 {"never_set", {}}, {"true", {CL_TRUE}}, {"false_then_true", {CL_FALSE, CL_TRUE}}})) {
  Indirect indirect(*this, kind_named("buffer"), allocate_several(*this, kind(), 3));
  Launch& launch = indirect.kernel();
  for (const cl_bool value : parameter()) check(launch.set_flag(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, value));
  indirect.run_and_check(launch);
}

const Rule system_flag_off{
    "exec_info.system_flag_off", FaultClass::data, section::exec_info, "2.0",
    "Any SVM device takes a system flag of CL_FALSE, and arguments and declared allocations work as before."};

// Declared SVM pointers still work with the system SVM flag turned off.
SCENARIO(exec_info, system_flag_off, system_flag_off,
         over(any::allocated_svm).with(Parameters<bool>{{"before_the_set", true}, {"after_the_set", false}})) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2));
  Launch& launch = indirect.kernel();
  if (!parameter()) launch.declare(indirect.targets());
  check(launch.set_flag(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_FALSE));
  if (parameter()) launch.declare(indirect.targets());
  indirect.run_and_check(launch);
}

// System memory works as a kernel argument with the system SVM flag turned off.
SCENARIO(exec_info, system_argument_with_flag_off, system_flag_off, over(any::system_svm)) {
  Memory& memory = allocate();
  Launch& launch = scrambler(*this).with(memory);
  check(launch.set_flag(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_FALSE));
  memory.scramble_with(launch, later(), memory.whole());
  memory.expect_host_sees();
}

const Rule usm_flags{"exec_info.usm_indirect_flags", FaultClass::data, section::usm, "1.0",
                     "With a kind's CL_KERNEL_EXEC_INFO_INDIRECT_*_ACCESS_INTEL flag, a kernel may reach every "
                     "allocation of that kind, later ones too."};

// The USM indirect access flags let a kernel reach every allocation of their kind.
SCENARIO(exec_info, usm_indirect_flag, usm_flags, over(kinds_with(trait::usm_calls))) {
  Launch& launch = kernel("pointers.cl", "follow");
  check(launch.set_flag(kind().reached_by, CL_TRUE));
  // The flags are three, not one.
  for (const Kind* other : kinds_with(trait::usm_calls)) {
    if (other != &kind() && other->offered_by(device())) check(launch.set_flag(other->reached_by, CL_FALSE));
  }
  for (int round = 0; round < 2; ++round) {
    Indirect indirect(*this, kind_named("buffer"), allocate_several(*this, kind(), 3));
    indirect.run_and_check(indirect.aim(launch));
  }
}

const Rule sets_together{"exec_info.sets_are_independent", FaultClass::data, section::exec_info, "2.0",
                         "The SVM set, the USM set, the device-address set and the flags are separate: setting one "
                         "leaves the others as they were."};

// One kernel follows pointers into two memory kinds.
SCENARIO(exec_info, two_kinds, sets_together,
         once().with(pairs_of(any::svm | any::device_usm | any::shared_usm | any::addressed_buffer, "then_"))) {
  const Kind& second = *parameter();
  Indirect indirect(*this, kind_named("buffer"), {&allocate(300), &allocate(second, 300)});
  Launch& launch = indirect.kernel();
  if (kind().declared_by == second.declared_by) {
    launch.declare(indirect.targets());
  } else {
    for (Memory* target : indirect.targets()) {
      if (target->kind().declared_by == 0) check(launch.set_flag(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_TRUE));
      launch.declare({target});
    }
  }
  indirect.run_and_check(launch);
}

// A set of declared pointers and a USM indirect access flag work together.
SCENARIO(exec_info, set_and_usm_flag, sets_together,
         over(any::coarse_svm | any::host_usm).also_using(kind_named("usm_device"))) {
  const Kind& flagged = kind_named("usm_device");
  Indirect indirect(*this, kind_named("buffer"), {&allocate(300), &allocate(flagged, 300)});
  Launch& launch = indirect.kernel().declare({indirect.targets()[0]});
  check(launch.set_flag(flagged.reached_by, CL_TRUE));
  indirect.run_and_check(launch);
  indirect.run_and_check(launch.declare({indirect.targets()[0]}));
}

}  // namespace
}  // namespace svmcheck
