// Images that come and go over memory that stays, and the reverse.
#include "suites/callbacks.hpp"
#include "suites/images/rules.hpp"
#include "suites/images/ways.hpp"

namespace svmcheck {
namespace {

Parameters<ImageShape> forms_over_buffers() {
  const Kinds kinds = any::plain_buffer | any::host_ptr_buffer;
  return {{"1d", {CL_MEM_OBJECT_IMAGE1D_BUFFER}, kinds}, {"2d", {.over_buffer = true}, kinds}};
}

// Images over one buffer are made and released in turn.
// Each image starts with what the last one left, although nothing read that one before its release, and although it may
// get the last one's handle.
SCENARIO(images, come_and_go_over_buffer, image_shares_buffer, once().with(forms_over_buffers())) {
  Easel first(*this, parameter());
  Memory& buffer = *first.image.buffer();
  const unsigned offered = means_of(first) & ~(means::buffer | means::parent);
  InTurn readers{ways_with(image_readers(), offered)};
  first.image.release();
  for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
    buffer.scramble(later(), buffer.whole());
    Easel easel(*this, keep_new<Image>(*this, parameter(), first.image.flags(), buffer));
    easel.image.share_kernels_of(first.image);
    readers.next()->expect_right(easel, parameter().whole());

    writer->write(easel, queue(), parameter().inside());
    finish();
    easel.image.release();

    buffer.expect_read_gives();
  }
}

// Two images of different formats share one buffer.
// The same bytes as pixels of two sizes.
SCENARIO(images, two_formats_over_buffer, image_shares_buffer, over(any::plain_buffer | any::host_ptr_buffer)) {
  Easel wide(
      *this,
      {.type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .extent = {300, 1, 1}, .pixel = {{CL_RGBA, CL_UNSIGNED_INT32}, 4, 4}});
  Easel narrow(
      *this, keep_new<Image>(*this, ImageShape{CL_MEM_OBJECT_IMAGE1D_BUFFER}, CL_MEM_READ_WRITE, *wide.image.buffer()));
  const unsigned offered = means_of(wide) & means_of(narrow) & ~(means::buffer | means::parent);
  InTurn readers{ways_with(image_readers(), offered)};
  for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
    for (const auto& [one, other] : {std::pair(&wide, &narrow), std::pair(&narrow, &wide)}) {
      writer->write(*one, queue(), one->box(1));
      readers.next()->expect_right(*other, other->image.whole());
    }
  }
}

// Images of one format and of different widths share one buffer.
// A driver may keep what it has made for the first of them with the buffer.
SCENARIO(images, several_widths_over_buffer, image_shares_buffer, over(any::plain_buffer)) {
  Memory& buffer = allocate(4_KiB);
  for (const std::size_t width : {100, 1000, 30, 300}) {
    history() += fmt::format("{}{}", history().empty() ? "The images' widths, in turn: " : ", ", width);
    const ImageShape shape{.type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .extent = {width, 1, 1}};
    Easel easel(*this, keep_new<Image>(*this, shape, CL_MEM_READ_WRITE, buffer));
    const unsigned offered = means_of(easel) & ~(means::buffer | means::parent);
    InTurn readers{ways_with(image_readers(), offered)};
    for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
      writer->write(easel, queue(), shape.inside());
      readers.next()->expect_right(easel, shape.whole());
    }
    buffer.expect_read_gives();
  }
}

const Rule image_keeps_buffer{"release.buffer_outlives_images", FaultClass::ordering, section::releasing, not_settled,
                              "A released buffer lives as long as an image over it, as it must for a sub-buffer."};

// An image keeps the released buffer under it alive.
SCENARIO(images, buffer_released_first, image_keeps_buffer, once().with(forms_over_buffers()).damaging_if_failed()) {
  Image& model = image_of_kind(*this, parameter());
  const HostBlock& contents = model.buffer()->expected();
  const auto block = std::make_shared<HostBlock>(contents.part({0, contents.size()}), Placement{page_size()});
  cl::Buffer buffer(check(
      cl::api::clCreateBuffer(context().get(), kind().has(trait::host_ptr) ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR,
                              block->size(), block->data())));
  keep_until_destroyed(buffer.get(), block);
  Callbacks& deaths = on_destruction(buffer.get());
  cl_image_desc description = parameter().description(model.pitches());
  description.buffer = buffer.get();
  cl_mem image = keep(cl::Buffer(check(cl::api::clCreateImage(context().get(), 0, &parameter().pixel.format,
                                                              &description, nullptr))))
                     .get();

  check(buffer.reset());

  if (!deaths.come_to(0))
    return report({FaultClass::ordering, "clReleaseMemObject", "The buffer died although an image over it was alive."});
  // It would get the dead buffer's storage.
  allocate(contents.size());
  const Arrival& arrival = model.start_read(now(), model.whole());
  poison(arrival.got, arrival.expected);
  const Box box = model.whole();
  check(cl::api::clEnqueueReadImage(queue(), image, CL_TRUE, box.origin.data(), box.region.data(), 0, 0,
                                    arrival.got.data(), 0, nullptr, nullptr));
  expect_bytes(arrival.got, arrival.expected, {"the release of its buffer", "an image gave"});
}

const Rule image_lives_for_commands{
    "release.image_waits_for_commands", FaultClass::ordering, section::releasing, "1.2",
    "A released image lives until its commands have finished. Then it dies, and its host memory can lie under a new "
    "image, which starts with the new pixels."};

// A released image lives on while a kernel or a copy uses it (use after free).
// A release behind a user event is undefined, so the command is kept waiting by work in front of it.
SCENARIO(images, released_while_in_use, image_lives_for_commands,
         over(any::host_ptr_buffer)
             .with(Parameters<void (*)(Image&, cl::On, Memory&)>{
                 {"kernel", [](Image& image, cl::On on, Memory& seen) { image.scan(on, image.whole(), seen); }},
                 {"copy", [](Image& image, cl::On on, Memory& seen) { image.copy_to(on, image.whole(), seen, 0); }}})) {
  Memory& seen = allocate(kind_named("buffer"));
  Memory& ballast = allocate(kind_named("buffer"), 1_MiB);
  const auto host = std::make_shared<HostBlock>(usual_size, Placement{page_size()});
  for (const Padding padding : {Padding::aligned, Padding::aligned, Padding::none}) {
    auto& image = keep_new<Image>(*this, ImageShape{.padding = padding}, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, host);
    Callbacks& deaths = on_destruction(image.get());
    // The newest callback runs first, so the memory is spoiled before the log has its entry.
    keep_until_destroyed(image.get(), std::shared_ptr<void>(nullptr, [host](void* /*nothing*/) { alter(*host, 1); }));
    {
      // A driver may hold an image as long as a queue that has used it.
      const cl::Queue busy = context().make_queue();
      for (int round = 0; round < 16; ++round)
        check(ballast.raw().copy_from({busy.get()}, {0, 512_KiB}, ballast.raw(), 512_KiB));
      parameter()(image, {busy.get()}, seen);
      image.release();
      check(cl::api::clFinish(busy.get()));
    }
    seen.expect_read_gives();
    if (!deaths.come_to(1))
      return report(
          {FaultClass::ordering, "clSetMemObjectDestructorCallback", "The image's destructor callback never ran."});
  }
}

// An image over a buffer is released while a kernel on it is pending.
// A driver may hand a kernel the buffer in place of the image, and then keep only the buffer alive.
SCENARIO(images, released_over_buffer, image_lives_for_commands, over(any::plain_buffer).damaging_if_failed()) {
  Image& image = image_of_kind(*this, {CL_MEM_OBJECT_IMAGE1D_BUFFER});
  Memory& ballast = allocate(kind_named("buffer"), 16_MiB);
  Callbacks& deaths = on_destruction(image.get());
  image.paint(later(), image.whole());
  finish();
  cl_event* const ahead = event();
  for (int round = 48; round-- > 0;)
    check(ballast.raw().copy_from(later().signalling(round == 0 ? ahead : nullptr), {0, 8_MiB}, ballast.raw(), 8_MiB));
  image.paint(later(), image.inside());

  image.release();

  check(cl::api::clFlush(queue()));
  // The callback may come on another thread.
  for (int turn = 0; turn < 1000; ++turn) {
    const bool dead = !deaths.await(1, std::chrono::milliseconds(1)).empty();
    if (cl::query<cl_int>(cl::api::clGetEventInfo, *ahead, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE) break;
    if (dead)
      return report(
          {FaultClass::ordering, "clReleaseMemObject", "The image died before a kernel that writes it had started."});
  }
  image.buffer()->expect_read_gives();
}

const Rule image_queries{"images.queries", FaultClass::query, section::memory_queries, "2.0",
                         "An image reports its type, the host_ptr that it uses and the buffer that it lies over."};

// clGetMemObjectInfo answers rightly for images.
SCENARIO(images, describes_itself, image_queries, once().with(image_forms())) {
  const Image& image = image_of_kind(*this, parameter());
  const auto& ask = cl::api::clGetMemObjectInfo;
  expect_value(cl::query<cl_mem_object_type>(ask, image.get(), CL_MEM_TYPE), parameter().type, FaultClass::query,
               ask.name(), "CL_MEM_TYPE");
  expect_address(cl::query<cl_mem>(ask, image.get(), CL_MEM_ASSOCIATED_MEMOBJECT),
                 image.buffer() != nullptr ? image.buffer()->buffer() : nullptr, FaultClass::query, ask.name(),
                 "CL_MEM_ASSOCIATED_MEMOBJECT");
  if (image.buffer() != nullptr) return;
  expect_address(cl::query<void*>(ask, image.get(), CL_MEM_HOST_PTR),
                 kind().has(trait::host_ptr) ? image.host()->data() : nullptr, FaultClass::query, ask.name(),
                 "CL_MEM_HOST_PTR");
}

}  // namespace
}  // namespace svmcheck
