#include "suites/images/ways.hpp"

#include <algorithm>

namespace svmcheck {
namespace {

// The first half of a box, or all of one that is too thin to halve.
Box half_of(Box box) {
  for (std::size_t& side : box.region) side = (side + 1) / 2;
  return box;
}

template <cl_map_flags flags>
void write_by_map(Easel& easel, cl_command_queue queue, const Box& box) {
  const ImageMapping mapping = easel.image.map({queue, CL_TRUE}, flags, box);
  if ((flags & CL_MAP_READ) != 0) easel.image.expect_mapped(mapping);
  // Pixels that are mapped and left alone keep their values, unless they were invalidated.
  easel.image.write_mapped(mapping, flags == CL_MAP_WRITE ? half_of(box) : box);
  easel.image.unmap({queue}, mapping);
}

const Arrival* read_by_map(Image& image, cl_command_queue queue, const Box& box) {
  const ImageMapping mapping = image.map({queue, CL_TRUE}, CL_MAP_READ, box);
  image.expect_mapped(mapping);
  image.unmap({queue}, mapping);
  return nullptr;
}

// All of the scratch buffer, so that a write beyond the pixels shows.
const Arrival* fetch_scratch(Easel& easel, cl_command_queue queue, Observation observation) {
  Arrival& arrival = easel.scratch().start_read({queue}, easel.scratch().whole());
  arrival.observation = std::move(observation);
  return &arrival;
}

const Arrival* fetch_partner(Easel& easel, cl_command_queue queue, Observation observation) {
  Arrival& arrival = easel.partner().start_read({queue}, easel.partner().whole());
  arrival.observation = std::move(observation);
  return &arrival;
}

Observation through_buffer(const Easel& easel, const char* how, std::size_t offset = 0) {
  return {easel.image.buffer()->last_call(), how, offset};
}

// The same bytes in a sub-buffer, as far as they lie in it; else its first.
Range within(const Alias& alias, Range range) {
  const std::size_t first = std::max(range.offset, alias.range.offset);
  return {first - alias.range.offset, std::max(range.end(), first + 1) - first};
}

}  // namespace

Image& Easel::partner() {
  if (partner_ != nullptr) return *partner_;
  ImageShape shape = image.shape();
  shape.padding = Padding::none;
  // A plain 1D image cannot be as wide as one over a buffer.
  shape.over_buffer = shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  for (std::size_t& side : shape.extent) side += side > 1 ? 2 : 0;
  partner_ = shape.over_buffer ? &test.keep_new<Image>(test, shape, CL_MEM_READ_WRITE,
                                                       test.allocate(kind_named("copy_host_ptr"),
                                                                     shape.whole().pixels() * shape.pixel.size()))
                               : &test.keep_new<Image>(test, shape, widest_access(test, shape) | CL_MEM_COPY_HOST_PTR);
  return *partner_;
}

Triple Easel::in_partner(const Box& box) {
  Triple origin{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    origin[axis] = test.random().below(partner().shape().extent[axis] - box.region[axis] + 1);
  return origin;
}

Memory& Easel::scratch() {
  // A driver that counts the offset in pixels of up to 16 bytes then shows wrong data, and does not ruin the heap.
  if (scratch_ == nullptr)
    scratch_ = &test.allocate(kind_named("copy_host_ptr"), image.span(image.whole()).size + 16 * margin);
  return *scratch_;
}

Image& Easel::twin() {
  if (twin_ == nullptr) twin_ = &test.keep_new<Image>(test, image.shape(), image.flags(), *image.buffer());
  return *twin_;
}

Alias Easel::sub_buffer() {
  Memory& parent = *image.buffer();
  const std::size_t origin = test.device().base_alignment < parent.size() / 2 ? test.device().base_alignment : 0;
  if (!sub_buffer_) sub_buffer_.emplace(sub_buffer_of(test, parent, {origin, parent.size() - origin}));
  sub_buffer_->whole_changed();
  return *sub_buffer_;
}

Box Easel::box(std::size_t turn) {
  Box made = image.whole();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t side = made.region[axis];
    if ((turn >> axis & 1) == 0 || side == 1) continue;
    made.region[axis] = test.random().below(6) == 0 ? 1 : 1 + test.random().below(side - 1);
    // At the near edge, at the far edge, or anywhere.
    const std::size_t room = side - made.region[axis];
    made.origin[axis] =
        std::array{std::size_t{0}, room, test.random().below(room + 1), (room + 1) / 2}.at(test.random().below(4));
  }
  return made;
}

unsigned means_of(const ImageShape& shape, const Kind& kind) {
  unsigned offered = means::host_reads | means::host_writes | means::kernel_reads | means::kernel_writes |
                     means::waiting | means::unmapped;
  // The two types for which kernels/images.cl has such kernels.
  if (shape.type == CL_MEM_OBJECT_IMAGE2D || shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    offered |= means::kernel_updates | means::blits;
  // Transfers at a spread array's pitches have a case of their own.
  if (!shape.over_buffer)
    return offered | (kind.has(trait::host_ptr) && shape.padding != Padding::spread ? means::host_ptr : 0);
  return offered | means::buffer | (kind.has(trait::sub_buffer) ? 0 : means::parent);
}

unsigned means_of(const Easel& easel) {
  const cl::Capabilities& device = easel.test.device();
  const ImageShape& shape = easel.image.shape();
  unsigned offered = means_of(shape, easel.test.kind());
  const auto drop = [&](cl_mem_flags flags, unsigned lost) {
    offered &= (easel.image.flags() & flags) != 0 ? ~lost : ~0U;
  };
  drop(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, means::host_reads);
  drop(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, means::host_writes);
  drop(CL_MEM_WRITE_ONLY, means::kernel_reads | means::kernel_updates);
  drop(CL_MEM_READ_ONLY, means::kernel_writes | means::kernel_updates);
  if (!device.compiler) offered &= ~means::kernels;
  if (device.language() < 200 || !device.has_feature("__opencl_c_read_write_images") ||
      !lists_format(easel.test, shape, CL_MEM_KERNEL_READ_AND_WRITE))
    offered &= ~means::kernel_updates;
  return offered;
}

const std::vector<ImageWriter>& image_writers() {
  using namespace means;
  using Queue = cl_command_queue;
  static const std::vector<ImageWriter> writers{
      {"write", host_writes, [](Easel& e, Queue queue, const Box& box) { e.image.write({queue}, box); }},
      {"padded_write", host_writes,
       [](Easel& e, Queue queue, const Box& box) { e.image.write({queue}, box, Padding::aligned); }},
      {"blocking_write", host_writes | waiting,
       [](Easel& e, Queue queue, const Box& box) {
         alter(e.image.write({queue, CL_TRUE}, box, Padding::odd), 1);
       }},
      {"write_in_place", host_writes | host_ptr | waiting,
       [](Easel& e, Queue queue, const Box& box) {
         check(cl::api::clFinish(queue));
         e.image.write_in_place(queue, box);
       }},
      {"fill", 0, [](Easel& e, Queue queue, const Box& box) { e.image.fill({queue}, box); }},
      {"copy_from_image", 0,
       [](Easel& e, Queue queue, const Box& box) {
         e.partner().write({queue});
         e.image.copy_from({queue}, box, e.partner(), e.in_partner(box));
       }},
      {"copy_from_buffer", 0,
       [](Easel& e, Queue queue, const Box& box) {
         e.scratch().write({queue}, e.scratch().whole());
         e.image.copy_from({queue}, box, e.scratch(), Easel::margin);
       }},
      {"map_write", host_writes | waiting, write_by_map<CL_MAP_WRITE>},
      {"map_read_write", host_reads | host_writes | waiting, write_by_map<CL_MAP_READ | CL_MAP_WRITE>},
      {"map_invalidate", host_writes | waiting, write_by_map<CL_MAP_WRITE_INVALIDATE_REGION>},
      {"kernel", kernel_writes, [](Easel& e, Queue queue, const Box& box) { e.image.paint({queue}, box); }},
      {"read_write_kernel", kernel_updates, [](Easel& e, Queue queue, const Box& box) { e.image.tint({queue}, box); }},
      {"kernel_from_image", kernel_writes | blits,
       [](Easel& e, Queue queue, const Box& box) {
         e.partner().write({queue});
         e.image.blit_from({queue}, box, e.partner(), e.in_partner(box));
       }},
      {"buffer_write", buffer,
       [](Easel& e, Queue queue, const Box& box) { e.image.buffer()->write({queue}, e.image.span(box)); }},
      {"buffer_rectangle", buffer,
       [](Easel& e, Queue queue, const Box& box) {
         const ImageShape& shape = e.image.shape();
         const std::size_t row = std::max(e.image.pitches().row, shape.in_bytes(shape.extent)[0]);
         write_rectangle(e.test, {queue}, *e.image.buffer(),
                         {shape.in_bytes(box.region), {}, {shape.in_bytes(box.origin), row}});
       }},
      {"buffer_fill", buffer,
       [](Easel& e, Queue queue, const Box& box) {
         e.image.buffer()->fill({queue}, e.image.span(box), e.image.shape().pixel.size());
       }},
      {"buffer_copy", buffer,
       [](Easel& e, Queue queue, const Box& box) {
         e.scratch().write({queue}, e.scratch().whole());
         e.image.buffer()->copy_from({queue}, e.image.span(box), e.scratch(), 1);
       }},
      {"buffer_map", buffer | waiting,
       [](Easel& e, Queue queue, const Box& box) {
         e.image.buffer()->map({queue, CL_TRUE}, CL_MAP_WRITE, e.image.span(box)).write().unmap({queue});
       }},
      {"buffer_kernel", buffer | kernel_writes,
       [](Easel& e, Queue queue, const Box& box) { e.image.buffer()->scramble({queue}, e.image.span(box)); }},
      {"sub_buffer_write", parent,
       [](Easel& e, Queue queue, const Box& box) {
         const Alias alias = e.sub_buffer();
         alias.part.write({queue}, within(alias, e.image.span(box)));
         alias.part_changed();
       }},
      {"sub_buffer_kernel", parent | kernel_writes,
       [](Easel& e, Queue queue, const Box& box) {
         const Alias alias = e.sub_buffer();
         alias.part.scramble({queue}, within(alias, e.image.span(box)));
         alias.part_changed();
       }},
      {"second_image_write", buffer | host_writes,
       [](Easel& e, Queue queue, const Box& box) { e.twin().write({queue}, box); }},
      {"second_image_kernel", buffer | kernel_writes,
       [](Easel& e, Queue queue, const Box& box) { e.twin().paint({queue}, box); }},
  };
  return writers;
}

const std::vector<ImageReader>& image_readers() {
  using namespace means;
  using Queue = cl_command_queue;
  using Seen = const Arrival*;
  static const std::vector<ImageReader> readers{
      {"read", host_reads,
       [](Easel& e, Queue queue, const Box& box) -> Seen { return &e.image.start_read({queue}, box); }},
      {"padded_read", host_reads,
       [](Easel& e, Queue queue, const Box& box) -> Seen { return &e.image.start_read({queue}, box, Padding::odd); }},
      {"read_in_place", host_reads | unmapped | host_ptr | waiting,
       [](Easel& e, Queue queue, const Box& box) -> Seen {
         e.image.expect_read_in_place(queue, box);
         return nullptr;
       }},
      {"map", host_reads | waiting,
       [](Easel& e, Queue queue, const Box& box) { return read_by_map(e.image, queue, box); }},
      {"copy_to_image", 0,
       [](Easel& e, Queue queue, const Box& box) -> Seen {
         e.partner().copy_from({queue}, {e.in_partner(box), box.region}, e.image, box.origin);
         return fetch_partner(e, queue, e.image.observation(box, "clEnqueueCopyImage gave another image"));
       }},
      {"copy_to_buffer", 0,
       [](Easel& e, Queue queue, const Box& box) {
         e.image.copy_to({queue}, box, e.scratch(), Easel::margin);
         return fetch_scratch(e, queue, e.image.observation(box, "clEnqueueCopyImageToBuffer gave a buffer"));
       }},
      {"kernel", kernel_reads,
       [](Easel& e, Queue queue, const Box& box) {
         e.image.scan({queue}, box, e.scratch());
         return fetch_scratch(e, queue, e.image.observation(box, "a kernel saw"));
       }},
      {"kernel_to_image", kernel_reads | blits,
       [](Easel& e, Queue queue, const Box& box) {
         e.partner().blit_from({queue}, {e.in_partner(box), box.region}, e.image, box.origin);
         return fetch_partner(e, queue, e.image.observation(box, "a kernel gave another image"));
       }},
      {"buffer_read", buffer,
       [](Easel& e, Queue queue, const Box& /*box*/) -> Seen {
         Arrival& arrival = e.image.buffer()->start_read({queue}, e.image.buffer()->whole());
         arrival.observation = through_buffer(e, "a read of the image's buffer gave");
         return &arrival;
       }},
      {"buffer_copy", buffer,
       [](Easel& e, Queue queue, const Box& box) {
         const Range span = e.image.span(box);
         e.scratch().copy_from({queue}, {0, span.size}, *e.image.buffer(), span.offset);
         return fetch_scratch(e, queue, through_buffer(e, "a copy from the image's buffer gave", span.offset));
       }},
      {"buffer_map", buffer | waiting,
       [](Easel& e, Queue queue, const Box& box) -> Seen {
         Memory& memory = *e.image.buffer();
         check(memory.raw().unmap(
             {queue}, memory.map({queue, CL_TRUE}, CL_MAP_READ, e.image.span(box)).expect_current().data()));
         return nullptr;
       }},
      {"buffer_kernel", buffer | kernel_reads | waiting,
       [](Easel& e, Queue queue, const Box& /*box*/) -> Seen {
         e.image.buffer()->expect_kernel_sees(queue);
         return nullptr;
       }},
      {"sub_buffer_read", parent,
       [](Easel& e, Queue queue, const Box& /*box*/) -> Seen {
         const Alias alias = e.sub_buffer();
         Arrival& arrival = alias.part.start_read({queue}, alias.part.whole());
         arrival.observation = through_buffer(e, "a read of a sub-buffer of the image's buffer gave");
         return &arrival;
       }},
      {"second_image_map", buffer | host_reads | waiting,
       [](Easel& e, Queue queue, const Box& box) { return read_by_map(e.twin(), queue, box); }},
  };
  return readers;
}

void ImageReader::expect_right(Easel& easel, const Box& box, cl_command_queue queue) const {
  if (queue == nullptr) queue = easel.test.queue();
  const Arrival* const arrival = start(easel, queue, box);
  if (arrival == nullptr) return;
  check(cl::api::clFinish(queue));
  arrival->expect_right();
}

void tour(Easel& easel, std::size_t rounds) {
  const unsigned offered = means_of(easel);
  const auto writers = ways_with(image_writers(), offered);
  const auto readers = ways_with(image_readers(), offered);
  const std::size_t steps = std::max(writers.size(), readers.size());
  for (std::size_t step = 0; step < rounds * steps; ++step) {
    const std::size_t round = step / steps;
    writers[step % steps % writers.size()]->write(easel, easel.test.queue(), easel.box(step % steps + 7 * round));
    readers[(step % steps + 3 * round) % readers.size()]->expect_right(easel, easel.box(round % 2 == 0 ? 0 : step));
  }
  readers.front()->expect_right(easel, easel.image.whole());
  if (easel.image.host()) expect_guards(easel.image.host()->damage(), "a command on an image");
}

Parameters<ImageShape> image_forms() {
  const Kinds& used = any::host_ptr_buffer;
  return {{"1d", {CL_MEM_OBJECT_IMAGE1D}, used},
          {"1d_array", {CL_MEM_OBJECT_IMAGE1D_ARRAY}, used},
          {"2d", {CL_MEM_OBJECT_IMAGE2D}, any::pinned_buffer | any::copied_buffer | any::host_ptr_buffer},
          {"2d_unaligned", {.padding = Padding::odd}, used},
          {"2d_array", {CL_MEM_OBJECT_IMAGE2D_ARRAY}, used},
          {"3d", {CL_MEM_OBJECT_IMAGE3D}, used},
          {"1d_over_buffer", {CL_MEM_OBJECT_IMAGE1D_BUFFER}, any::plain_buffer | any::host_ptr_buffer},
          {"2d_over_buffer", {.over_buffer = true}, any::plain_buffer}};
}

Parameters<ImageShape> main_image_forms() {
  const Kinds& used = any::host_ptr_buffer;
  return {{"2d", {CL_MEM_OBJECT_IMAGE2D}, used},
          {"3d", {.type = CL_MEM_OBJECT_IMAGE3D, .padding = Padding::odd}, used},
          {"1d_over_buffer", {CL_MEM_OBJECT_IMAGE1D_BUFFER}, any::plain_buffer},
          {"2d_over_buffer", {.over_buffer = true}, used}};
}

}  // namespace svmcheck
