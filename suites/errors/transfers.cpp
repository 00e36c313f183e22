// Invalid reads, writes and copies, and invalid migrations of buffers.
#include "suites/errors/refusals.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/rectangle.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Kinds plain_and_part = any::plain_buffer | any::plain_sub_buffer;

// What the four calls between a buffer and the host share.
Refusals host_end_refusals(const Misuse& valid, bool reads) {
  return {{"null_pointer", CL_INVALID_VALUE, "the host's pointer is NULL", without_host(valid)},
          {reads ? "host_write_only" : "host_read_only", CL_INVALID_OPERATION,
           reads ? "the buffer is CL_MEM_HOST_WRITE_ONLY" : "the buffer is CL_MEM_HOST_READ_ONLY",
           on_memory_with(reads ? CL_MEM_HOST_WRITE_ONLY : CL_MEM_HOST_READ_ONLY, valid), "1.2"},
          {"host_no_access", CL_INVALID_OPERATION, "the buffer is CL_MEM_HOST_NO_ACCESS",
           on_memory_with(CL_MEM_HOST_NO_ACCESS, valid), "1.2"}};
}

cl::Outcome read_inside_no_access(const Attempt& a) {
  Memory& parent = a.test.allocate(kind_named("buffer"), Attempt::size, CL_MEM_HOST_NO_ACCESS);
  return sub_buffer_of(a.test, parent, {0, 64}).part.raw().read(a.on, {0, 64}, a.host);
}

const Refusals read_refusals{
    {"past_the_end", CL_INVALID_VALUE, "the range ends beyond the buffer", a_read({1, Attempt::size})},
    {"end_wraps", CL_INVALID_VALUE, "the range's end is too large for a size_t", a_read({SIZE_MAX - 3, 8})},
    {"inherited_no_access", CL_INVALID_OPERATION, "the buffer has inherited CL_MEM_HOST_NO_ACCESS from its parent",
     read_inside_no_access, "1.2"}};
const Refusals write_refusals{
    {"past_the_end", CL_INVALID_VALUE, "the range ends beyond the buffer", a_write({1, Attempt::size})}};

// Invalid calls of clEnqueueReadBuffer.
COMMAND_REFUSALS(read_buffer, plain_and_part, perhaps_blocking, read_refusals + host_end_refusals(a_read(), true))
// Invalid calls of clEnqueueWriteBuffer.
COMMAND_REFUSALS(write_buffer, plain_and_part, perhaps_blocking, write_refusals + host_end_refusals(a_write(), false))

const Refusals overlap_refusals{
    {"overlap_forward", CL_MEM_COPY_OVERLAP, "the destination starts inside the source's range", a_copy_within(0, 63)},
    {"overlap_backward", CL_MEM_COPY_OVERLAP, "the source starts inside the destination's range",
     a_copy_within(63, 0)}};
const Refusals pointer_copy_refusals{
    {"null_destination", CL_INVALID_VALUE, "the destination is NULL", without_host(a_read())},
    {"null_source", CL_INVALID_VALUE, "the source is NULL", without_host(a_write())},
    {"overlap_exactly", CL_MEM_COPY_OVERLAP, "the source is the destination", a_copy_within(0, 0)}};

// Invalid calls of clEnqueueSVMMemcpy.
COMMAND_REFUSALS(svm_memcpy, any::coarse_svm, perhaps_blocking, pointer_copy_refusals + overlap_refusals)
// Invalid calls of clEnqueueMemcpyINTEL.
COMMAND_REFUSALS(usm_memcpy, any::device_usm, perhaps_blocking, pointer_copy_refusals + overlap_refusals)

// What the two calls between buffers share.
Refusals buffer_pair_refusals(cl::Outcome (*copy)(const Attempt&, cl_mem source, cl_mem destination)) {
  return {{"invalid_source", CL_INVALID_MEM_OBJECT, "the source is no memory object",
           [=](const Attempt& a) { return copy(a, nullptr, a.memory().buffer()); }},
          {"foreign_source", CL_INVALID_CONTEXT, "the source is of another context",
           [=](const Attempt& a) { return copy(a, a.foreign_buffer(), a.memory().buffer()); }},
          {"foreign_destination", CL_INVALID_CONTEXT, "the destination is of another context",
           [=](const Attempt& a) { return copy(a, a.memory().buffer(), a.foreign_buffer()); }}};
}

Misuse a_copy_from_other(std::size_t from, std::size_t to) {
  return [=](const Attempt& a) { return a.memory().copy_from(a.on, {to, 64}, a.other_memory(), from); };
}

cl::Outcome copy_buffers(const Attempt& a, cl_mem source, cl_mem destination) {
  return cl::api::clEnqueueCopyBuffer(a.on.queue, source, destination, 0, 0, 64, SVMCHECK_EVENTS(a.on));
}

// Two sub-buffers of one parent. The second starts `shift` bytes into the first.
struct Siblings {
  explicit Siblings(const Attempt& a) : shift(a.test.device().base_alignment) {
    Memory& parent = a.test.allocate(kind_named("buffer"), Attempt::size + 2 * shift);
    first = sub_buffer_of(a.test, parent, {0, shift + 1024}).part.buffer();
    second = sub_buffer_of(a.test, parent, {shift, 1024}).part.buffer();
  }

  std::size_t shift;
  cl_mem first;
  cl_mem second;
};

cl::Outcome copy_between_siblings(const Attempt& a) {
  const Siblings two(a);
  return cl::api::clEnqueueCopyBuffer(a.on.queue, two.first, two.second, two.shift, 32, 64, SVMCHECK_EVENTS(a.on));
}

const Refusals copy_refusals{{"source_past_the_end", CL_INVALID_VALUE, "the range ends beyond the source",
                              a_copy_from_other(Attempt::size - 63, 0)},
                             {"destination_past_the_end", CL_INVALID_VALUE, "the range ends beyond the destination",
                              a_copy_from_other(0, Attempt::size - 63)},
                             {"overlap_of_sub_buffers", CL_MEM_COPY_OVERLAP,
                              "the ranges, in two sub-buffers, overlap in their parent", copy_between_siblings, "1.1"}};

// Invalid calls of clEnqueueCopyBuffer.
COMMAND_REFUSALS(copy_buffer, any::plain_buffer, enqueuing,
                 buffer_pair_refusals(copy_buffers) + copy_refusals + overlap_refusals)

cl::Outcome migrate_list(const Attempt& a, cl_uint count, const cl_mem* list) {
  return cl::api::clEnqueueMigrateMemObjects(a.on.queue, count, list, 0, SVMCHECK_EVENTS(a.on));
}

// Invalid calls of clEnqueueMigrateMemObjects.
COMMAND_REFUSALS(migrate, any::plain_buffer, enqueuing,
                 {
                     {"no_objects", CL_INVALID_VALUE, "the number of objects is zero",
                      [](const Attempt& a) { return migrate_list(a, 0, std::array{a.memory().buffer()}.data()); }},
                     {"null_list", CL_INVALID_VALUE, "the list of objects is NULL",
                      [](const Attempt& a) { return migrate_list(a, 1, nullptr); }},
                     {"invalid_later_object", CL_INVALID_MEM_OBJECT, "an entry after the first is no memory object",
                      [](const Attempt& a) {
                        return migrate_list(a, 2, std::array<cl_mem, 2>{a.memory().buffer(), nullptr}.data());
                      }},
                     {"foreign_later_object", CL_INVALID_CONTEXT, "an entry after the first is of another context",
                      [](const Attempt& a) {
                        return migrate_list(a, 2, std::array{a.memory().buffer(), a.foreign_buffer()}.data());
                      }},
                     {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing",
                      a_migration(1 << 20)},
                 })

// A valid rectangular transfer, for a row to spoil. `near` is the buffer's end, or a copy's source.
struct RectangleCall {
  Triple region{10, 4, 2};
  Side near{{}, 20, 100};
  Side far{{}, 20, 100};
  const Triple* left_out = nullptr;

  const std::size_t* pass(const Triple& triple) const { return &triple == left_out ? nullptr : triple.data(); }

  cl::Outcome copy(const Attempt& a, cl_mem source, cl_mem destination) const {
    return cl::api::clEnqueueCopyBufferRect(a.on.queue, source, destination, pass(near.origin), pass(far.origin),
                                            pass(region), near.row_pitch, near.slice_pitch, far.row_pitch,
                                            far.slice_pitch, SVMCHECK_EVENTS(a.on));
  }
};

using RectangleUse = cl::Outcome (*)(const Attempt& a, const RectangleCall& shape);

template <auto& call>
cl::Outcome transfer_rectangle(const Attempt& a, const RectangleCall& it) {
  return call(a.on.queue, a.memory().buffer(), a.on.blocking, it.pass(it.near.origin), it.pass(it.far.origin),
              it.pass(it.region), it.near.row_pitch, it.near.slice_pitch, it.far.row_pitch, it.far.slice_pitch, a.host,
              SVMCHECK_EVENTS(a.on));
}

Misuse spoiled(RectangleUse use, void (*spoil)(RectangleCall&)) {
  return [=](const Attempt& a) {
    RectangleCall call;
    spoil(call);
    return use(a, call);
  };
}

#define SPOILED(change) spoiled(use, [](RectangleCall& call) { change; })

// What the three calls share. The text asks for both faults of a slice pitch at once, up to `either_since`.
Refusals rectangle_refusals(RectangleUse use, const char* either_since) {
  return {
      {"null_first_origin", CL_INVALID_VALUE, "its first origin is NULL", SPOILED(call.left_out = &call.near.origin),
       "3.0.6"},
      {"null_second_origin", CL_INVALID_VALUE, "its second origin is NULL", SPOILED(call.left_out = &call.far.origin),
       "3.0.6"},
      {"null_region", CL_INVALID_VALUE, "the region is NULL", SPOILED(call.left_out = &call.region), "3.0.6"},
      {"width_zero", CL_INVALID_VALUE, "the region's width is zero", SPOILED(call.region[0] = 0)},
      {"height_zero", CL_INVALID_VALUE, "the region's height is zero", SPOILED(call.region[1] = 0)},
      {"depth_zero", CL_INVALID_VALUE, "the region's depth is zero", SPOILED(call.region[2] = 0)},
      {"past_the_end", CL_INVALID_VALUE, "the rectangle ends beyond its first buffer",
       SPOILED(call.near.origin = (Triple{11, 1, 39}))},
      {"first_row_pitch_short", CL_INVALID_VALUE, "its first row pitch is less than the width",
       SPOILED(call.near.row_pitch = 5)},
      {"second_row_pitch_short", CL_INVALID_VALUE, "its second row pitch is less than the width",
       SPOILED(call.far.row_pitch = 5)},

      {"first_slice_pitch_bad", CL_INVALID_VALUE,
       "its first slice pitch is both too small and no multiple of the row pitch", SPOILED(call.near.slice_pitch = 70)},
      {"second_slice_pitch_bad", CL_INVALID_VALUE,
       "its second slice pitch is both too small and no multiple of the row pitch", SPOILED(call.far.slice_pitch = 70)},
      {"first_slice_pitch_short", CL_INVALID_VALUE, "its first slice pitch is less than the rows take",
       SPOILED(call.near.slice_pitch = 60), either_since},
      {"second_slice_pitch_short", CL_INVALID_VALUE, "its second slice pitch is less than the rows take",
       SPOILED(call.far.slice_pitch = 60), either_since},
      {"first_slice_pitch_odd", CL_INVALID_VALUE, "its first slice pitch is no multiple of the row pitch",
       SPOILED(call.near.slice_pitch = 110), either_since},
      {"second_slice_pitch_odd", CL_INVALID_VALUE, "its second slice pitch is no multiple of the row pitch",
       SPOILED(call.far.slice_pitch = 110), either_since},
  };
}

#undef SPOILED

Refusals rectangle_transfer_refusals(RectangleUse use, bool reads) {
  return rectangle_refusals(use, "3.1") + host_end_refusals([=](const Attempt& a) { return use(a, {}); }, reads);
}

// Invalid calls of clEnqueueReadBufferRect.
COMMAND_REFUSALS(read_rect, any::plain_buffer, perhaps_blocking,
                 rectangle_transfer_refusals(transfer_rectangle<cl::api::clEnqueueReadBufferRect>, true))
// Invalid calls of clEnqueueWriteBufferRect.
COMMAND_REFUSALS(write_rect, any::plain_buffer, perhaps_blocking,
                 rectangle_transfer_refusals(transfer_rectangle<cl::api::clEnqueueWriteBufferRect>, false))

cl::Outcome copy_rectangle_in(const Attempt& a, const RectangleCall& shape) {
  return shape.copy(a, a.other_memory().buffer(), a.memory().buffer());
}

Misuse in_one_buffer(Side destination) {
  return [=](const Attempt& a) {
    return RectangleCall{.far = destination}.copy(a, a.memory().buffer(), a.memory().buffer());
  };
}

cl::Outcome rectangle_between_siblings(const Attempt& a) {
  const Siblings two(a);
  const Triple origin{two.shift % 20, two.shift % 100 / 20, two.shift / 100};
  return RectangleCall{.near = {origin, 20, 100}}.copy(a, two.first, two.second);
}

const Refusals rectangle_copy_refusals{
    {"destination_past_the_end", CL_INVALID_VALUE, "the rectangle ends beyond the destination",
     spoiled(copy_rectangle_in,
             [](RectangleCall& call) {
               call.far.origin = Triple{11, 1, 39};
             })},
    {"unequal_pitches", CL_INVALID_VALUE, "both pairs of pitches differ within one buffer",
     in_one_buffer({{0, 0, 10}, 30, 150})},
    {"unequal_row_pitches", CL_INVALID_VALUE, "the row pitches differ within one buffer",
     in_one_buffer({{0, 0, 10}, 25, 100}), "3.1"},
    {"unequal_slice_pitches", CL_INVALID_VALUE, "the slice pitches differ within one buffer",
     in_one_buffer({{0, 0, 10}, 20, 120}), "3.1"},
    {"overlap", CL_MEM_COPY_OVERLAP, "the two rectangles overlap in one buffer", in_one_buffer({{9, 1, 1}, 20, 100})},
    {"overlap_beyond_a_row", CL_MEM_COPY_OVERLAP, "they overlap, and an origin's x lies beyond a row",
     in_one_buffer({{129, 0, 0}, 20, 100})},
    {"overlap_beyond_a_slice", CL_MEM_COPY_OVERLAP, "they overlap, and an origin's y lies beyond a slice",
     in_one_buffer({{9, 6, 0}, 20, 100})},
    {"overlap_of_sub_buffers", CL_MEM_COPY_OVERLAP, "the rectangles, in two sub-buffers, overlap in their parent",
     rectangle_between_siblings}};

cl::Outcome copy_valid_rectangle(const Attempt& a, cl_mem source, cl_mem destination) {
  return RectangleCall().copy(a, source, destination);
}

// Invalid calls of clEnqueueCopyBufferRect.
COMMAND_REFUSALS(copy_rect, any::plain_buffer, enqueuing,
                 rectangle_refusals(copy_rectangle_in, "1.2") + buffer_pair_refusals(copy_valid_rectangle) +
                     rectangle_copy_refusals)

}  // namespace
}  // namespace svmcheck
