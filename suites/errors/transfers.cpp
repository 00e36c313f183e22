// Invalid reads, writes, copies, fills and migrations of buffers.
#include "suites/errors/refusals.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/rectangle.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Kinds plain_and_part = any::plain_buffer | any::plain_sub_buffer;

REFUSALS(read_buffer, plain_and_part, {"read_buffer", "clEnqueueReadBuffer", section::transfers, "1.0"},
         perhaps_blocking,
         {
             {"past_the_end", CL_INVALID_VALUE, "the range ends beyond the buffer",
              [](const Attempt& a) {
                return a.memory().read(a.on, {1, Attempt::size}, a.host);
              }},
             {"end_wraps", CL_INVALID_VALUE, "the range's end is too large for a size_t",
              [](const Attempt& a) {
                return a.memory().read(a.on, {SIZE_MAX - 3, 8}, a.host);
              }},
             {"null_pointer", CL_INVALID_VALUE, "the host's pointer is NULL",
              [](const Attempt& a) {
                return a.memory().read(a.on, {0, 64}, nullptr);
              }},
             {"host_write_only", CL_INVALID_OPERATION, "the buffer is CL_MEM_HOST_WRITE_ONLY",
              [](const Attempt& a) {
                return a.with_flags(CL_MEM_HOST_WRITE_ONLY).read(a.on, {0, 64}, a.host);
              },
              "1.2"},
             {"host_no_access", CL_INVALID_OPERATION, "the buffer is CL_MEM_HOST_NO_ACCESS",
              [](const Attempt& a) {
                return a.with_flags(CL_MEM_HOST_NO_ACCESS).read(a.on, {0, 64}, a.host);
              },
              "1.2"},
             {"inherited_no_access", CL_INVALID_OPERATION,
              "the buffer has inherited CL_MEM_HOST_NO_ACCESS from its parent",
              [](const Attempt& a) {
                Memory& parent = a.test.allocate(kind_named("buffer"), Attempt::size, CL_MEM_HOST_NO_ACCESS);
                return sub_buffer_of(a.test, parent, {0, 64}).part.raw().read(a.on, {0, 64}, a.host);
              },
              "1.2"},
         })

REFUSALS(write_buffer, plain_and_part, {"write_buffer", "clEnqueueWriteBuffer", section::transfers, "1.0"},
         perhaps_blocking,
         {
             {"past_the_end", CL_INVALID_VALUE, "the range ends beyond the buffer",
              [](const Attempt& a) {
                return a.memory().write(a.on, {1, Attempt::size}, a.host);
              }},
             {"null_pointer", CL_INVALID_VALUE, "the host's pointer is NULL",
              [](const Attempt& a) {
                return a.memory().write(a.on, {0, 64}, nullptr);
              }},
             {"host_read_only", CL_INVALID_OPERATION, "the buffer is CL_MEM_HOST_READ_ONLY",
              [](const Attempt& a) {
                return a.with_flags(CL_MEM_HOST_READ_ONLY).write(a.on, {0, 64}, a.host);
              },
              "1.2"},
             {"host_no_access", CL_INVALID_OPERATION, "the buffer is CL_MEM_HOST_NO_ACCESS",
              [](const Attempt& a) {
                return a.with_flags(CL_MEM_HOST_NO_ACCESS).write(a.on, {0, 64}, a.host);
              },
              "1.2"},
         })

cl::Outcome copy_buffers(const Attempt& a, cl_mem source, cl_mem destination, std::size_t source_offset = 0,
                         std::size_t destination_offset = 0) {
  return cl::api::clEnqueueCopyBuffer(a.on.queue, source, destination, source_offset, destination_offset, 64,
                                      SVMCHECK_EVENTS(a.on));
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

REFUSALS(copy_buffer, any::plain_buffer, {"copy_buffer", "clEnqueueCopyBuffer", section::copying, "1.0"}, enqueuing,
         {
             {"invalid_source", CL_INVALID_MEM_OBJECT, "the source is no memory object",
              [](const Attempt& a) { return copy_buffers(a, nullptr, a.memory().buffer()); }},
             {"foreign_source", CL_INVALID_CONTEXT, "the source is of another context",
              [](const Attempt& a) { return copy_buffers(a, a.foreign_buffer(), a.memory().buffer()); }},
             {"foreign_destination", CL_INVALID_CONTEXT, "the destination is of another context",
              [](const Attempt& a) { return copy_buffers(a, a.memory().buffer(), a.foreign_buffer()); }},
             {"source_past_the_end", CL_INVALID_VALUE, "the range ends beyond the source",
              [](const Attempt& a) {
                return copy_buffers(a, a.with_flags(0).buffer(), a.memory().buffer(), Attempt::size - 63);
              }},
             {"destination_past_the_end", CL_INVALID_VALUE, "the range ends beyond the destination",
              [](const Attempt& a) {
                return copy_buffers(a, a.with_flags(0).buffer(), a.memory().buffer(), 0, Attempt::size - 63);
              }},
             {"overlap_forward", CL_MEM_COPY_OVERLAP, "the destination starts inside the source's range",
              [](const Attempt& a) { return copy_buffers(a, a.memory().buffer(), a.memory().buffer(), 0, 63); }},
             {"overlap_backward", CL_MEM_COPY_OVERLAP, "the source starts inside the destination's range",
              [](const Attempt& a) { return copy_buffers(a, a.memory().buffer(), a.memory().buffer(), 63, 0); }},
             {"overlap_of_sub_buffers", CL_MEM_COPY_OVERLAP, "the ranges, in two sub-buffers, overlap in their parent",
              [](const Attempt& a) {
                const Siblings two(a);
                return copy_buffers(a, two.first, two.second, two.shift, 32);
              },
              "1.1"},
         })

REFUSALS(fill_buffer, any::plain_buffer, {"fill_buffer", "clEnqueueFillBuffer", section::filling, "1.2"}, enqueuing,
         {
             {"past_the_end", CL_INVALID_VALUE, "the range ends beyond the buffer",
              [](const Attempt& a) {
                return a.memory().fill(a.on, {4, Attempt::size}, a.host, 4);
              }},
             {"null_pattern", CL_INVALID_VALUE, "the pattern is NULL",
              [](const Attempt& a) {
                return a.memory().fill(a.on, {0, 64}, nullptr, 4);
              }},
             {"pattern_size_zero", CL_INVALID_VALUE, "the pattern's size is zero",
              [](const Attempt& a) {
                return a.memory().fill(a.on, {0, 64}, a.host, 0);
              }},
             {"pattern_size_odd", CL_INVALID_VALUE, "the pattern's size is no power of two",
              [](const Attempt& a) {
                return a.memory().fill(a.on, {0, 96}, a.host, 12);
              }},
             {"pattern_too_large", CL_INVALID_VALUE, "the pattern has more than 128 bytes",
              [](const Attempt& a) {
                return a.memory().fill(a.on, {0, 512}, a.host, 256);
              }},
             {"offset_misaligned", CL_INVALID_VALUE, "the offset is no multiple of the pattern's size",
              [](const Attempt& a) {
                return a.memory().fill(a.on, {4, 64}, a.host, 8);
              }},
             {"size_misaligned", CL_INVALID_VALUE, "the size is no multiple of the pattern's",
              [](const Attempt& a) {
                return a.memory().fill(a.on, {0, 68}, a.host, 8);
              }},
         })

cl::Outcome migrate_list(const Attempt& a, cl_uint count, const cl_mem* list) {
  return cl::api::clEnqueueMigrateMemObjects(a.on.queue, count, list, 0, SVMCHECK_EVENTS(a.on));
}

REFUSALS(migrate, any::plain_buffer, {"migrate", "clEnqueueMigrateMemObjects", section::migrating, "1.2"}, enqueuing,
         {
             {"no_objects", CL_INVALID_VALUE, "the number of objects is zero",
              [](const Attempt& a) {
                cl_mem buffer = a.memory().buffer();
                return migrate_list(a, 0, &buffer);
              }},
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
              [](const Attempt& a) { return a.memory().migrate(a.on, 1 << 20); }},
         })

// A valid rectangular transfer, for a row to spoil. `near` is the buffer's end, or a copy's source.
struct RectangleCall {
  Triple region{10, 4, 2};
  Side near{{}, 20, 100};
  Side far{{}, 20, 100};
  const Triple* left_out = nullptr;

  const std::size_t* pass(const Triple& triple) const { return &triple == left_out ? nullptr : triple.data(); }

  template <class Call>
  cl::Outcome transfer(const Call& call, const Attempt& a, cl_mem buffer, Byte* host) const {
    return call(a.on.queue, buffer, a.on.blocking, pass(near.origin), pass(far.origin), pass(region), near.row_pitch,
                near.slice_pitch, far.row_pitch, far.slice_pitch, host, SVMCHECK_EVENTS(a.on));
  }

  cl::Outcome copy(const Attempt& a, cl_mem source, cl_mem destination) const {
    return cl::api::clEnqueueCopyBufferRect(a.on.queue, source, destination, pass(near.origin), pass(far.origin),
                                            pass(region), near.row_pitch, near.slice_pitch, far.row_pitch,
                                            far.slice_pitch, SVMCHECK_EVENTS(a.on));
  }
};

enum class RectangleUse { read, write, copy };

template <RectangleUse use>
cl::Outcome spoiled(const Attempt& a, void (*spoil)(RectangleCall&)) {
  RectangleCall call;
  spoil(call);
  if (use == RectangleUse::copy) return call.copy(a, a.with_flags(0).buffer(), a.memory().buffer());
  if (use == RectangleUse::read) return call.transfer(cl::api::clEnqueueReadBufferRect, a, a.memory().buffer(), a.host);
  return call.transfer(cl::api::clEnqueueWriteBufferRect, a, a.memory().buffer(), a.host);
}

#define SPOILED(change) [](const Attempt& a) { return spoiled<use>(a, [](RectangleCall& call) { change; }); }

// The conditions that the three calls share, followed by `more`.
template <RectangleUse use>
std::vector<Refusal> rectangle_refusals(const std::vector<Refusal>& more) {
  // The text asks for both faults of a slice pitch at once: before 1.2 for copies, and before 3.1 for the others.
  const char* const either_since = use == RectangleUse::copy ? "1.2" : "3.1";
  std::vector<Refusal> rows{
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
  rows.insert(rows.end(), more.begin(), more.end());
  return rows;
}

#undef SPOILED

REFUSALS(read_rect, any::plain_buffer, {"read_rect", "clEnqueueReadBufferRect", section::rectangles, "1.1"},
         perhaps_blocking,
         rectangle_refusals<RectangleUse::read>({
             {"null_pointer", CL_INVALID_VALUE, "the host's pointer is NULL",
              [](const Attempt& a) {
                return RectangleCall().transfer(cl::api::clEnqueueReadBufferRect, a, a.memory().buffer(), nullptr);
              }},
             {"host_write_only", CL_INVALID_OPERATION, "the buffer is CL_MEM_HOST_WRITE_ONLY",
              [](const Attempt& a) {
                return RectangleCall().transfer(cl::api::clEnqueueReadBufferRect, a,
                                                a.with_flags(CL_MEM_HOST_WRITE_ONLY).buffer(), a.host);
              },
              "1.2"},
             {"host_no_access", CL_INVALID_OPERATION, "the buffer is CL_MEM_HOST_NO_ACCESS",
              [](const Attempt& a) {
                return RectangleCall().transfer(cl::api::clEnqueueReadBufferRect, a,
                                                a.with_flags(CL_MEM_HOST_NO_ACCESS).buffer(), a.host);
              },
              "1.2"},
         }))

REFUSALS(write_rect, any::plain_buffer, {"write_rect", "clEnqueueWriteBufferRect", section::rectangles, "1.1"},
         perhaps_blocking,
         rectangle_refusals<RectangleUse::write>({
             {"null_pointer", CL_INVALID_VALUE, "the host's pointer is NULL",
              [](const Attempt& a) {
                return RectangleCall().transfer(cl::api::clEnqueueWriteBufferRect, a, a.memory().buffer(), nullptr);
              }},
             {"host_read_only", CL_INVALID_OPERATION, "the buffer is CL_MEM_HOST_READ_ONLY",
              [](const Attempt& a) {
                return RectangleCall().transfer(cl::api::clEnqueueWriteBufferRect, a,
                                                a.with_flags(CL_MEM_HOST_READ_ONLY).buffer(), a.host);
              },
              "1.2"},
             {"host_no_access", CL_INVALID_OPERATION, "the buffer is CL_MEM_HOST_NO_ACCESS",
              [](const Attempt& a) {
                return RectangleCall().transfer(cl::api::clEnqueueWriteBufferRect, a,
                                                a.with_flags(CL_MEM_HOST_NO_ACCESS).buffer(), a.host);
              },
              "1.2"},
         }))

cl::Outcome copy_in_one_buffer(const Attempt& a, Side destination) {
  return RectangleCall{.far = destination}.copy(a, a.memory().buffer(), a.memory().buffer());
}

REFUSALS(
    copy_rect, any::plain_buffer, {"copy_rect", "clEnqueueCopyBufferRect", section::copying_rectangles, "1.1"},
    enqueuing,
    rectangle_refusals<RectangleUse::copy>({
        {"invalid_source", CL_INVALID_MEM_OBJECT, "the source is no memory object",
         [](const Attempt& a) { return RectangleCall().copy(a, nullptr, a.memory().buffer()); }},
        {"foreign_source", CL_INVALID_CONTEXT, "the source is of another context",
         [](const Attempt& a) { return RectangleCall().copy(a, a.foreign_buffer(), a.memory().buffer()); }},
        {"foreign_destination", CL_INVALID_CONTEXT, "the destination is of another context",
         [](const Attempt& a) { return RectangleCall().copy(a, a.memory().buffer(), a.foreign_buffer()); }},
        {"destination_past_the_end", CL_INVALID_VALUE, "the rectangle ends beyond the destination",
         [](const Attempt& a) {
           return RectangleCall{.far = {{11, 1, 39}, 20, 100}}.copy(a, a.with_flags(0).buffer(), a.memory().buffer());
         }},
        {"unequal_pitches", CL_INVALID_VALUE, "both pairs of pitches differ within one buffer",
         [](const Attempt& a) {
           return copy_in_one_buffer(a, {{0, 0, 10}, 30, 150});
         }},
        {"unequal_row_pitches", CL_INVALID_VALUE, "the row pitches differ within one buffer",
         [](const Attempt& a) {
           return copy_in_one_buffer(a, {{0, 0, 10}, 25, 100});
         },
         "3.1"},
        {"unequal_slice_pitches", CL_INVALID_VALUE, "the slice pitches differ within one buffer",
         [](const Attempt& a) {
           return copy_in_one_buffer(a, {{0, 0, 10}, 20, 120});
         },
         "3.1"},
        {"overlap", CL_MEM_COPY_OVERLAP, "the two rectangles overlap in one buffer",
         [](const Attempt& a) {
           return copy_in_one_buffer(a, {{9, 1, 1}, 20, 100});
         }},
        {"overlap_of_sub_buffers", CL_MEM_COPY_OVERLAP, "the rectangles, in two sub-buffers, overlap in their parent",
         [](const Attempt& a) {
           const Siblings two(a);
           return RectangleCall{.near = {{two.shift % 20, two.shift % 100 / 20, two.shift / 100}, 20, 100}}.copy(
               a, two.first, two.second);
         }},
    }))

}  // namespace
}  // namespace svmcheck
