#include "suites/lifetime/errands.hpp"

#include <algorithm>
#include <array>

#include "kernels/sources.hpp"
#include "suites/callbacks.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/rectangle.hpp"

namespace svmcheck {
namespace {

template <unsigned traits>
bool has_traits(const Kind& kind) {
  return kind.has(traits);
}

// Of a large memory an errand takes much, so that a leak of a block that the driver sets up for it weighs.
std::size_t weighty(Traffic& traffic, std::size_t usual) {
  return traffic.memory().size() >= 128_KiB ? traffic.memory().size() * 3 / 8 : usual;
}

template <cl_map_flags flags>
void map_briefly(Case& /*test*/, Traffic& traffic, cl::On on) {
  Memory& memory = traffic.memory();
  cl::Event mapped;
  Mapping mapping = memory.map(on.signalling(on.event != nullptr ? mapped.address() : nullptr), flags, memory.whole());
  mapping.unmap(on);
  if (flags == CL_MAP_WRITE_INVALIDATE_REGION) traffic.run(Use::write, {on.queue});
}

void map_two_regions(Case& /*test*/, Traffic& traffic, cl::On on) {
  const std::size_t size = weighty(traffic, 100);
  std::array mappings{traffic.memory().map({on.queue}, CL_MAP_READ, {0, size}),
                      traffic.memory().map({on.queue}, CL_MAP_READ, {size + 28, size})};
  mappings[0].unmap({on.queue});
  mappings[1].unmap(on);
}

void unmap_elsewhere(Case& test, Traffic& traffic, cl::On on) {
  check(cl::api::clFinish(on.queue));
  // The case's end unmaps through the queue that mapped, so that is the one which stays.
  Mapping mapping = traffic.memory().map({on.queue, CL_TRUE}, CL_MAP_WRITE, {8, weighty(traffic, 100)}).write({8, 100});
  const cl::Queue other = test.context().make_queue();
  mapping.unmap(cl::On{other.get()}.signalling(on.event));
  check(cl::api::clFinish(other.get()));
}

// Its release is the only flush, and an event the only sign of its end.
void lend_to_a_queue(Case& test, Traffic& traffic, cl::On on) {
  check(cl::api::clFinish(on.queue));
  const Uses uses = uses_of(traffic.memory().kind(), writes);
  cl::Queue brief = test.context().make_queue();
  cl::Event done;
  for (const Use use : {Use::read, Use::write, uses[test.random().below(uses.size())]})
    traffic.run(use, {brief.get()}, {test.random().below(64), weighty(traffic, 200)});
  check(cl::api::clEnqueueMarkerWithWaitList(brief.get(), 0, nullptr, done.address()));
  check(brief.reset());
  check(cl::api::clEnqueueBarrierWithWaitList(on.queue, 1, done.address(), on.event));
}

void lend_to_an_unordered_queue(Case& test, Traffic& traffic, cl::On on) {
  check(cl::api::clFinish(on.queue));
  const cl::Queue unordered =
      test.context().make_queue(test.device().out_of_order_queues ? cl::Order::out_of_order : cl::Order::in_order);
  for (const Use use : {Use::write, Use::fill, Use::read}) {
    traffic.run(use, {unordered.get()}, {test.random().below(64), weighty(traffic, 200)});
    check(cl::api::clEnqueueBarrierWithWaitList(unordered.get(), 0, nullptr, use == Use::read ? on.event : nullptr));
  }
  check(cl::api::clFinish(unordered.get()));
}

void migrate_both_ways(Case& /*test*/, Traffic& traffic, cl::On on) {
  traffic.memory().migrate({on.queue}, CL_MIGRATE_MEM_OBJECT_HOST);
  traffic.memory().migrate(on, 0);
}

void migrate_undefined(Case& /*test*/, Traffic& traffic, cl::On on) {
  traffic.memory().migrate(on, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  traffic.run(Use::write, {on.queue});
}

// It is neither the first nor the last of the list.
void migrate_with_others(Case& test, Traffic& traffic, cl::On on) {
  const Memory& memory = traffic.memory();
  const HostBlock contents = test.pattern(64);
  const std::array others{create_allocation({memory.kind(), test.context(), on.queue, contents}),
                          create_allocation({memory.kind(), test.context(), on.queue, contents})};
  const std::array buffers{others[0]->buffer(), memory.buffer(), others[1]->buffer()};
  std::array<const void*, 3> pointers{others[0]->address(), memory.address(), others[1]->address()};
  check(memory.kind().has(trait::buffer_calls)
            ? cl::api::clEnqueueMigrateMemObjects(on.queue, 3, buffers.data(), 0, SVMCHECK_EVENTS(on))
            : cl::api::clEnqueueSVMMigrateMem(on.queue, 3, pointers.data(), nullptr, 0, SVMCHECK_EVENTS(on)));
  check(cl::api::clFinish(on.queue));
}

// Its event has a callback, and commands of other sorts of queue wait for it.
void be_waited_for(Case& test, Traffic& traffic, cl::On on) {
  cl::Event done, joined;
  const Range range{0, weighty(traffic, 64)};
  traffic.run(Use::write, on.signalling(done.address()), range);
  Callbacks& completions = on_completion(done.get(), [] {});
  check(cl::api::clFlush(on.queue));
  const cl::Queue other = test.context().make_queue(test.device().out_of_order_queues && on.blocking == CL_TRUE
                                                        ? cl::Order::out_of_order
                                                        : cl::Order::in_order_profiled);
  check(cl::api::clEnqueueMarkerWithWaitList(other.get(), 1, done.address(), joined.address()));
  traffic.run(Use::read, cl::On{other.get()}.behind(joined.address()), range);
  check(cl::api::clEnqueueBarrierWithWaitList(other.get(), 1, done.address(), on.event));
  check(cl::api::clFinish(other.get()));
  completions.come_to(1);
}

void copy_within(Case& /*test*/, Traffic& traffic, cl::On on) {
  const std::size_t size = weighty(traffic, 100);
  traffic.memory().copy_from(on, {0, size}, traffic.memory(), size + 100);
}

void copy_rectangles(Case& /*test*/, Traffic& traffic, cl::On on) {
  copy_rectangle(on, traffic.memory(), traffic.memory(), {{8, 2, 1}, {{}, 16}, {{0, 8, 0}, 16}});
}

// Not the case's own, which would live to its end.
Launch new_carrier(Case& test) {
  return {test.context(), test.context().make_kernel(kernels::source("bytes.cl"), "carry")};
}

// Replaced after a launch by each other sort of argument, set twice, and copied into a clone.
void be_an_argument(Case& test, Traffic& traffic, cl::On on) {
  Memory& memory = traffic.memory();
  const HostBlock contents = test.pattern(64);
  for (const Kind* kind : device_side_kinds()) {
    if (!kind->offered_by(test.device())) continue;
    const std::unique_ptr<Allocation> other = create_allocation({*kind, test.context(), on.queue, contents});
    Launch brief = new_carrier(test);
    brief.with(memory, memory, 0U, 0U, 0U).run({on.queue}, 1);
    for (const cl_uint index : {0U, 1U}) check(other->bind(brief.get(), index));
    // A driver is known to refuse a launch with a buffer where a pointer was, which `caches` tries.
    if (kind->has(trait::pointers) || !memory.kind().has(trait::pointers)) brief.run({on.queue}, 1);
    check(cl::api::clFinish(on.queue));
  }
  Launch launch = new_carrier(test);
  launch.with(memory, memory).with(memory, memory, 0U, 0U, 0U);
  if (memory.kind().has(trait::declared)) launch.reach({&memory}).reach({&memory});
  launch.run(on, 1);
  if (test.device().version >= 210) Launch(test.context(), launch.clone()).run({on.queue}, 1);
  check(cl::api::clEnqueueTask(on.queue, launch.get(), 0, nullptr, nullptr));
  launch.set(0, cl_mem{});
}

// A buffer over SVM, or a sub-buffer.
cl::Buffer view_of(Case& test, const Memory& memory) {
  return cl::Buffer(
      check(memory.kind().has(trait::buffer_calls)
                ? make_sub_buffer(memory.buffer(), {0, 128})
                : cl::api::clCreateBuffer(test.context().get(), CL_MEM_USE_HOST_PTR, 128, memory.address())));
}

// It is mapped, and is a kernel's argument.
void lend_a_view(Case& test, Traffic& traffic, cl::On on) {
  const cl::Buffer view = view_of(test, traffic.memory());
  void* const mapped =
      check(cl::api::clEnqueueMapBuffer(on.queue, view.get(), CL_TRUE, CL_MAP_WRITE, 0, 64, 0, nullptr, nullptr));
  check(cl::api::clEnqueueUnmapMemObject(on.queue, view.get(), mapped, 0, nullptr, nullptr));
  Launch launch = new_carrier(test);
  launch.with(view.get(), view.get(), 0U, 0U, 0U).run(on, 1);
  check(cl::api::clFinish(on.queue));
}

// The view has several references; one over SVM lasts only through its own sub-buffer. Neither may end the memory.
void retain_a_view(Case& test, Traffic& traffic, cl::On on) {
  check(cl::api::clFinish(on.queue));
  cl::Buffer view = view_of(test, traffic.memory());
  if (!traffic.memory().kind().has(trait::buffer_calls)) view = cl::Buffer(check(make_sub_buffer(view.get(), {0, 64})));
  for (int i = 0; i < 3; ++i) {
    check(cl::api::clRetainMemObject(view.get()));
    check(cl::api::clReleaseMemObject(view.get()));
  }
}

void have_a_sub_buffer(Case& /*test*/, Traffic& traffic, cl::On on) {
  const cl::Buffer unused(check(make_sub_buffer(traffic.memory().buffer(), {0, 64})));
  const cl::Buffer part(check(make_sub_buffer(traffic.memory().buffer(), {0, 128})));
  const cl::Buffer sibling(check(make_sub_buffer(traffic.memory().buffer(), {0, 64})));
  for (cl_mem source : {sibling.get(), traffic.memory().buffer()})
    check(cl::api::clEnqueueCopyBuffer(on.queue, source, part.get(), 0, 64, 64, 0, nullptr, nullptr));
  check(cl::api::clEnqueueCopyBuffer(on.queue, part.get(), part.get(), 0, 64, 64, SVMCHECK_EVENTS(on)));
  const std::span<Byte> bytes = traffic.memory().changed_by("clEnqueueCopyBuffer", {0, 128});
  std::ranges::copy(bytes.first(64), bytes.begin() + 64);
  check(cl::api::clFinish(on.queue));
}

void have_an_image(Case& test, Traffic& traffic, cl::On on) {
  need(test.device().images, "the device has no images");
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, 16};
  shape.buffer = traffic.memory().buffer();
  const cl::Buffer image(check(cl::api::clCreateImage(test.context().get(), 0, &format, &shape, nullptr)));
  const Triple origin{}, region{16, 1, 1};
  std::size_t pitch = 0;
  void* const mapped = check(cl::api::clEnqueueMapImage(on.queue, image.get(), CL_TRUE, CL_MAP_READ, origin.data(),
                                                        region.data(), &pitch, nullptr, 0, nullptr, nullptr));
  check(cl::api::clEnqueueUnmapMemObject(on.queue, image.get(), mapped, SVMCHECK_EVENTS(on)));
  check(cl::api::clFinish(on.queue));
}

// What each call returns is the business of the errors suite.
void be_refused(Case& test, Traffic& traffic, cl::On on) {
  Allocation& memory = traffic.memory().raw();
  const HostBlock& host = test.keep(HostBlock(memory.size() + 128));
  const Range beyond{64, memory.size()};
  const cl::On plain{on.queue};
  const cl::On no_list{on.queue, CL_FALSE, 1};
  for (const auto& [how, range] : {std::pair(plain, beyond), std::pair(no_list, Range{0, 64})}) {
    need(!memory.read(how, range, host.data()).ok() && !memory.write(how, range, host.data()).ok() &&
             !memory.fill(how, range, host.data(), 4).ok() && !memory.map(how, CL_MAP_READ, range).ok() &&
             !memory.copy_from(how, range, memory, 128).ok(),
         "the driver accepts an invalid call");
  }
  const cl::Buffer part(make_sub_buffer(memory.buffer(), {0, memory.size() + 1}).value);
}

// The kernel's other arguments are not set.
void be_in_a_refused_launch(Case& test, Traffic& traffic, cl::On on) {
  Launch launch = new_carrier(test);
  need(!launch.with(traffic.memory(), traffic.memory()).try_run({on.queue}, 1).ok(),
       "the driver accepts an invalid call");
}

// The size of a work-group is checked late, when a driver may have taken hold of the arguments.
void be_in_a_launch_refused_late(Case& test, Traffic& traffic, cl::On on) {
  Launch launch = new_carrier(test);
  launch.with(traffic.memory(), traffic.memory(), 0U, 0U, 0U);
  const std::size_t huge_group = std::size_t{1} << 20;
  const cl::Outcome too_wide = cl::api::clEnqueueNDRangeKernel(on.queue, launch.get(), 1, nullptr, &huge_group,
                                                               &huge_group, 0, nullptr, nullptr);
  need(!too_wide.ok(), "the driver accepts an invalid call");
}

// More references than 8 bits can count.
void be_retained(Case& /*test*/, Traffic& traffic, cl::On /*on*/) {
  const int count = 300;
  for (int i = 0; i < count; ++i) check(cl::api::clRetainMemObject(traffic.memory().buffer()));
  for (int i = 0; i < count; ++i) check(cl::api::clReleaseMemObject(traffic.memory().buffer()));
}

bool is_a_parent(const Kind& kind) { return kind.has(trait::buffer_calls) && !kind.has(trait::view); }

bool can_have_a_view(const Kind& kind) { return is_a_parent(kind) || kind.has(trait::svm_calls); }

template <Use use>
Errand errand_of() {
  return {name_of(use),
          [](const Kind& kind) { return allows(kind, use); },
          [](Case& /*test*/, Traffic& traffic, cl::On on) { traffic.run(use, on); },
          true,
          use == Use::kernel_write || use == Use::kernel_read,
          true,
          use};
}

}  // namespace

const std::vector<Errand>& all_errands() {
  static const std::vector<Errand> errands{
      errand_of<Use::write>(),
      errand_of<Use::write_rectangle>(),
      errand_of<Use::copy_in>(),
      errand_of<Use::fill>(),
      errand_of<Use::kernel_write>(),
      errand_of<Use::read>(),
      errand_of<Use::read_rectangle>(),
      errand_of<Use::copy_out>(),
      {"copy_within", has_traits<0>, copy_within},
      {"copy_rect", has_traits<trait::buffer_calls>, copy_rectangles},
      {"map_read", has_traits<trait::maps>, map_briefly<CL_MAP_READ>},
      {"map_write", has_traits<trait::maps>, map_briefly<CL_MAP_WRITE>},
      {"map_invalidate", has_traits<trait::maps>, map_briefly<CL_MAP_WRITE_INVALIDATE_REGION>},
      {"two_maps", has_traits<trait::maps>, map_two_regions},
      {"unmap_elsewhere", has_traits<trait::maps>, unmap_elsewhere, false},
      {"passing_queue", has_traits<0>, lend_to_a_queue, false, true},
      {"unordered_queue", has_traits<0>, lend_to_an_unordered_queue, false},
      {"migrate", has_traits<trait::migrates | trait::maps>, migrate_both_ways},
      {"prefetch", has_traits<trait::migrates>,
       [](Case& /*test*/, Traffic& traffic, cl::On on) { traffic.memory().migrate(on, 0); }},
      {"migrate_undefined", has_traits<trait::migrates | trait::maps>, migrate_undefined},
      {"migrate_several", has_traits<trait::migrates | trait::maps>, migrate_with_others, false},
      {"waited_for", has_traits<0>, be_waited_for, false},
      {"view", can_have_a_view, lend_a_view, false, true},
      {"argument", has_traits<0>, be_an_argument, false, true},
      {"sub_buffer", is_a_parent, have_a_sub_buffer, false},
      {"image", [](const Kind& kind) { return is_a_parent(kind) && kind.flags == 0; }, have_an_image, false, false,
       false},
      {"refused", is_a_parent, be_refused, false, false, false},
      {"refused_launch", has_traits<0>, be_in_a_refused_launch, false, true, false},
      {"retained", [](const Kind& kind) { return is_a_parent(kind) && kind.flags == 0; }, be_retained, false, false,
       false},
      {"retained_view", can_have_a_view, retain_a_view, false, false, false},
      {"refused_launch_sizes", has_traits<0>, be_in_a_launch_refused_late, false, true, false}};
  return errands;
}

Parameters<const Errand*> errands_over(const Kinds& kinds, bool (*wanted)(const Errand& errand)) {
  Parameters<const Errand*> parameters;
  for (const Errand& errand : all_errands()) {
    Kinds fitting = kinds;
    std::erase_if(fitting, [&](const Kind* kind) { return !errand.fits(*kind); });
    if (!fitting.empty() && (wanted == nullptr || wanted(errand)))
      parameters.push_back({errand.name, &errand, fitting});
  }
  return parameters;
}

void run_in_every_way(Case& test, const Errand& errand, Traffic& traffic, cl_command_queue queue) {
  errand.run(test, traffic, {queue});
  check(cl::api::clFinish(queue));
  cl::Event done;
  errand.run(test, traffic, cl::On{queue, CL_TRUE}.signalling(done.address()));
  if (errand.can_be_held) {
    check(cl::api::clFinish(queue));
    // Not the case's own, which would live to its end.
    Latch latch(test.context().get());
    const std::array waits{*latch.event(), done.get()};
    cl::Event held;
    try {
      errand.run(test, traffic, cl::On{queue}.behind(waits.data(), waits.size()).signalling(held.address()));
    } catch (const std::exception&) {
      latch.open();
      throw;
    }
    latch.open();
  }
  traffic.settle(queue);
}

}  // namespace svmcheck
