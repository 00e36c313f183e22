// What a kernel was told must last on another queue, and in a clone whose source is gone.
#include "suites/exec_info/indirect.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Kinds kinds_with_a_set = any::coarse_svm | any::device_usm | any::addressed_buffer;

const Rule set_on_any_queue{
    "exec_info.holds_on_any_queue", FaultClass::data, section::exec_info, "2.0",
    "A kernel's set holds on whichever queue it is launched, and shows it what other queues wrote."};

// One kernel's exec info holds on every queue.
SCENARIO(exec_info, set_on_several_queues, set_on_any_queue, over(kinds_with_a_set)) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2));
  Launch& launch = indirect.kernel().declare(indirect.targets());
  const std::array queues{queue(), make_queue()};
  for (std::size_t turn = 0; turn < 3; ++turn) {
    Memory& target = *indirect.targets()[turn % 2];
    cl_event* const written = event();
    target.write(cl::On{queues[1 - turn % 2]}.signalling(written), target.whole());
    check(cl::api::clFlush(queues[1 - turn % 2]));
    indirect.run(launch, cl::On{queues[turn % 2]}.behind(written));
    check(cl::api::clFinish(queues[turn % 2]));
  }
  indirect.expect_right();
}

const Rule clone_stands_alone{"clone.outlives_its_source", FaultClass::data, section::cloning, "2.1",
                              "A clone, and a clone of that, keep their sets and flags after the source is released."};

// A cloned kernel keeps its exec info after its source is released.
SCENARIO(exec_info, clone_outlives_source, clone_stands_alone,
         over(kinds_with_a_set).with(Parameters<bool>{{"set", false}, {"flag", true, any::device_usm}})) {
  Indirect indirect(*this, kind_named("buffer"), allocate_several(*this, kind(), 2));
  Launch& grandchild = [&]() -> Launch& {
    Launch source(context(), indirect.kernel().clone());
    if (parameter()) check(source.set_flag(kind().reached_by, CL_TRUE));
    if (!parameter()) source.declare(indirect.targets());
    return keep_new<Launch>(context(), Launch(context(), source.clone()).clone());
  }();

  indirect.run_and_check(grandchild);
}

}  // namespace
}  // namespace svmcheck
