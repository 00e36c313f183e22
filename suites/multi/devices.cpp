// Two devices in one context: another of the platform's, or else two halves of this one.
#include "suites/exec_info/indirect.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/images/ways.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

// Switches the case to the context of two, and returns a queue on each device.
std::array<cl_command_queue, 2> two_devices(Case& test) {
  test.switch_context(test.context().pair());
  require_kind(test.kind(), test.device());
  return {test.queue(), test.make_queue(cl::Order::in_order, 1)};
}

const auto shared_by_two = over(any::buffer_storage | any::svm | any::buffer_over_svm | any::host_usm);

const Rule devices_in_turn{"devices.take_turns", FaultClass::data, section::several_queues, "1.2",
                           "Memory can be allocated in a context of several devices, and each sees what the others "
                           "wrote before a synchronization point."};

// Two devices take turns to write the same memory.
SCENARIO(multi, devices_take_turns, devices_in_turn,
         shared_by_two.with(Parameters<bool>{{"by_events", true}, {"by_finish", false}})) {
  const auto queues = two_devices(*this);
  Memory& memory = allocate();
  const cl_event* previous = nullptr;
  for (std::size_t turn = 0; turn < 6; ++turn) {
    const cl::On on = cl::On{queues[turn % 2]}
                          .behind(previous, previous != nullptr ? 1 : 0)
                          .signalling(parameter() ? event() : nullptr);
    if (turn == 3) memory.write(on, paged({500, 5000}));
    if (turn != 3) memory.scramble(on, paged({turn * 500, 5000}));
    check(parameter() ? cl::api::clFlush(on.queue) : cl::api::clFinish(on.queue));
    previous = on.event;
  }
  check(cl::api::clFinish(queues[1]));
  for (cl_command_queue each : queues) memory.expect_everywhere(each);
}

// What the host writes reaches both of two devices.
SCENARIO(multi, host_between_devices, devices_in_turn, shared_by_two) {
  const auto queues = two_devices(*this);
  Memory& memory = allocate();
  for (std::size_t turn = 0; turn < 4; ++turn) {
    // Both devices now hold a copy, and the host's write must reach both.
    for (cl_command_queue each : queues) memory.expect_kernel_sees(each);
    memory.host_writes(paged({turn * 1000, 3000}), queues[turn % 2]);
  }
  for (cl_command_queue each : queues) memory.expect_kernel_sees(each);
}

const Rule migration_between{"devices.migration", FaultClass::data, section::migrating, "1.2",
                             "A migration to another device carries the latest contents."};

// Memory migrates from one device to another.
SCENARIO(multi, migration_between_devices, migration_between,
         over(any::plain_buffer | any::host_ptr_buffer | any::allocated_svm)) {
  const auto queues = two_devices(*this);
  Memory& memory = allocate();
  for (std::size_t turn = 0; turn < 4; ++turn) {
    memory.migrate({queues[turn % 2]}, 0);
    memory.scramble({queues[turn % 2]}, memory.whole());
    check(cl::api::clFinish(queues[turn % 2]));
  }
  memory.expect_everywhere();
}

const Rule parts_on_devices{"devices.sub_buffers", FaultClass::data, section::sub_buffers, "1.2",
                            "A parent and its sub-buffers agree when devices use them in turn, and disjoint "
                            "sub-buffers can be on two devices at once."};
const auto parents_on_two = over(any::buffer_storage | any::buffer_over_svm);

// One device writes a buffer, and another its sub-buffer.
SCENARIO(multi, parent_and_sub_buffer, parts_on_devices, parents_on_two) {
  const auto queues = two_devices(*this);
  const std::size_t origin = device().base_alignment;
  const Alias alias = sub_buffer_of(*this, allocate(usual_size + origin), {origin, 3000});
  for (std::size_t turn = 0; turn < 4; ++turn) {
    cl_command_queue of_parent = queues[turn / 2];
    cl_command_queue of_part = queues[1 - turn / 2];
    alias.whole.scramble({of_parent}, alias.whole.whole());
    check(cl::api::clFinish(of_parent));
    alias.whole_changed();
    alias.part.scramble({of_part}, alias.part.whole());
    check(cl::api::clFinish(of_part));
    alias.part_changed();
    alias.whole.expect_kernel_sees(of_parent);
  }
  alias.whole.expect_everywhere();
}

// Two devices each write their own sub-buffer of one parent at once.
SCENARIO(multi, a_sub_buffer_each, parts_on_devices, parents_on_two) {
  const auto queues = two_devices(*this);
  const std::size_t half = 8 * device().base_alignment;
  Memory& parent = allocate(2 * half);
  const std::array parts{sub_buffer_of(*this, parent, {0, half}), sub_buffer_of(*this, parent, {half, half})};

  for (std::size_t i = 0; i < 2; ++i) {
    parts[i].part.scramble({queues[i]}, {0, half});
    check(cl::api::clFlush(queues[i]));
    parts[i].part_changed();
  }
  for (cl_command_queue each : queues) check(cl::api::clFinish(each));

  parent.expect_everywhere();
}

const Rule declared_on_devices{"devices.exec_info", FaultClass::data, section::exec_info, "2.0",
                               "Memory that only exec info names follows the kernel from device to device."};

// Memory that is declared as exec info follows a kernel from device to device.
SCENARIO(multi, declared_memory_follows, declared_on_devices, over(any::allocated_svm | any::host_usm)) {
  const auto queues = two_devices(*this);
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2));
  Launch& launch = indirect.kernel().reach(indirect.targets());
  for (std::size_t turn = 0; turn < 2; ++turn) {
    for (Memory* target : indirect.targets()) target->scramble({queues[turn]}, target->whole());
    check(cl::api::clFinish(queues[turn]));
    indirect.run(launch, {queues[1 - turn]});
    check(cl::api::clFinish(queues[1 - turn]));
    for (Memory* target : indirect.targets()) target->expect_kernel_sees(queues[turn]);
    indirect.expect_right(queues[turn]);
  }
}

// An image is mapped on each of two devices in turn.
SCENARIO(multi, image_map, devices_in_turn, over(any::copied_buffer | any::host_ptr_buffer)) {
  const auto queues = two_devices(*this);
  Image& image = keep_new<Image>(*this, CL_MEM_OBJECT_IMAGE2D,
                                 kind().has(trait::host_ptr) ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR);
  const Box box = image.inside();
  for (std::size_t turn = 0; turn < 3; ++turn) {
    const ImageMapping mapped = image.map({queues[turn % 2], CL_TRUE}, CL_MAP_READ | CL_MAP_WRITE, box);
    image.expect_mapped(mapped);
    image.write_mapped(mapped);
    image.unmap({queues[turn % 2]}, mapped);
    check(cl::api::clFinish(queues[turn % 2]));
  }
  image.expect_read_gives();
}

// Two devices take turns to write and read an image.
// Each device writes what the other has just read. Kernels are left out, since this context would build them anew.
SCENARIO(multi, image_commands, devices_in_turn, once().with(main_image_forms())) {
  const auto queues = two_devices(*this);
  Easel easel(*this, parameter());
  const unsigned offered = means_of(easel) & ~means::kernels;
  InTurn readers{ways_with(image_readers(), offered)};
  for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
    for (const auto& [one, other] : {queues, {queues[1], queues[0]}}) {
      writer->write(easel, one, easel.box(random().below(8)));
      check(cl::api::clFinish(one));
      readers.next()->expect_right(easel, easel.image.whole(), other);
      check(cl::api::clFinish(other));
    }
  }
}

const Rule separate_contexts{"devices.two_contexts", FaultClass::data, section::threads, "1.0",
                             "A process may have several contexts at once, each with memory of its own."};

// Two contexts in one process do not disturb each other.
SCENARIO(multi, two_contexts, separate_contexts, over(any::host_ptr_buffer | any::allocated_svm | any::device_usm)) {
  Memory& first = allocate();
  first.write(later(), paged({100, 5000}));
  switch_context(context().sibling());
  Memory& second = allocate();

  second.fill(later(), paged({128, 4096}), 4);
  second.host_writes(paged({4000, 1000}));
  first.host_writes(paged({4000, 1000}));

  first.expect_read_gives();
  second.expect_read_gives();
}

}  // namespace
}  // namespace svmcheck
