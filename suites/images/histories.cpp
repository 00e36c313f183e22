// A GPU keeps an image in a tiled copy, and tracks which of that copy, the host's memory and a buffer is the latest.
// Each way to write must mark the others stale, and each way to read must bring its own up to date.
#include <list>

#include "suites/boundaries.hpp"
#include "suites/images/rules.hpp"
#include "suites/images/ways.hpp"
#include "suites/ordering/holding.hpp"

namespace svmcheck {
namespace {

template <class Way>
struct FormAndWay {
  ImageShape shape;
  const Way* way;
};

template <class Way>
Parameters<FormAndWay<Way>> forms_by_ways(const Parameters<ImageShape>& forms, const std::vector<Way>& ways) {
  Parameters<FormAndWay<Way>> all;
  for (const Named<ImageShape>& form : forms) {
    for (const Kind* kind : form.kinds) {
      for (const Way* way : ways_with(ways, means_of(form.value, *kind)))
        all.push_back({form.name + "." + way->name, {form.value, way}, {kind}, rule_for(form.value)});
    }
  }
  return all;
}

unsigned means_for(const Easel& easel, unsigned needed) {
  const unsigned offered = means_of(easel);
  need((needed & ~offered) == 0, "the device's kernels cannot use such an image in this way");
  return offered;
}

// Each way to write an image is seen by every way to read it.
// Each reader looks before the write, so that it has something to remember, and after each of two.
SCENARIO(images, written_by, std::nullopt, once().with(forms_by_ways(image_forms(), image_writers()))) {
  const auto& [shape, writer] = parameter();
  Easel easel(*this, shape);
  std::size_t turn = 0;
  for (const ImageReader* reader : ways_with(image_readers(), means_for(easel, writer->takes))) {
    reader->expect_right(easel, shape.whole());
    const Box box = easel.box(++turn);
    for (int again = 0; again < 2; ++again) {
      writer->write(easel, queue(), box);
      reader->expect_right(easel, shape.whole());
    }
  }
  easel.image.expect_read_gives();
}

// Each way to read an image gives the latest pixels, of a part or of the whole.
// A look at one part must not pass for a look at another, nor at the whole.
SCENARIO(images, read_by, std::nullopt, once().with(forms_by_ways(image_forms(), image_readers()))) {
  const auto& [shape, reader] = parameter();
  Easel easel(*this, shape);
  means_for(easel, reader->takes);
  for (std::size_t turn = 1; turn <= 8; ++turn) {
    if (turn % 2 == 0) easel.image.write(later());
    reader->expect_right(easel, easel.box(turn));
    if (turn % 4 == 2) reader->expect_right(easel, shape.whole());
  }
}

// Two writes of different sorts to an image, with no read in between.
// With no look between two writes, a copy that is written back late undoes the second, or one that is fetched too
// seldom loses the first.
SCENARIO(images, overwritten_after, std::nullopt, once().with(forms_by_ways(main_image_forms(), image_writers()))) {
  const auto& [shape, first] = parameter();
  Easel easel(*this, shape);
  const unsigned offered = means_for(easel, first->takes);
  const auto readers = ways_with(image_readers(), offered);
  std::size_t turn = first - image_writers().data();
  for (const ImageWriter* second : ways_with(image_writers(), offered)) {
    first->write(easel, queue(), shape.inside());
    second->write(easel, queue(), easel.box(7));
    readers[++turn % readers.size()]->expect_right(easel, shape.whole());
  }
}

const Rule image_migrates{"images.migration_keeps_pixels", FaultClass::data, section::migrating, "1.2",
                          "A migration of an image, to the device or to the host, keeps its pixels."};

// An image keeps its pixels through a migration.
SCENARIO(images, migrated, image_migrates, once().with(image_forms())) {
  Easel easel(*this, parameter());
  const unsigned offered = means_of(easel);
  InTurn readers{ways_with(image_readers(), offered)};
  for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
    for (const cl_mem_migration_flags flags : {CL_MIGRATE_MEM_OBJECT_HOST, 0}) {
      writer->write(easel, queue(), easel.box(random().below(8)));
      easel.image.migrate(later(), flags);
      readers.next()->expect_right(easel, easel.image.whole());
    }
  }
}

const Rule images_in_turn{"images.in_turn", FaultClass::ordering, section::memory_order, "1.2",
                          "A command on an image takes the pixels as they are when it runs, however early it was "
                          "enqueued, and in whichever queue."};

// All is enqueued before any of it may run, so a driver that settles at that time what to copy has nothing to copy.
void hold_history(Case& test, const ImageShape& shape, std::array<cl_command_queue, 2> queues) {
  Easel easel(test, shape);
  const unsigned offered = means_of(easel) & ~means::waiting;
  InTurn readers{ways_with(image_readers(), offered)};
  const auto hand_over = [&](cl_command_queue from, cl_command_queue to) {
    if (from == to) return;
    cl_event* const reached = test.event();
    check(cl::api::clEnqueueMarkerWithWaitList(from, 0, nullptr, reached));
    check(cl::api::clFlush(from));
    check(cl::api::clEnqueueBarrierWithWaitList(to, 1, reached, nullptr));
  };
  // Kernels are built and compiled beforehand.
  for (const ImageWriter* writer : ways_with(image_writers(), offered))
    writer->write(easel, test.queue(), easel.box(7));
  for (const ImageReader* reader : readers.ways) reader->expect_right(easel, shape.whole());
  Latch& held = test.latch();
  check(cl::api::clEnqueueBarrierWithWaitList(queues[0], 1, held.event(), nullptr));
  // Nothing promises that an enqueue returns while a command waits.
  held.open_within(std::chrono::milliseconds(200));

  std::vector<const Arrival*> arrivals;
  for (std::size_t round = 0; round < 3; ++round) {
    for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
      writer->write(easel, queues[0], easel.box(arrivals.size()));
      hand_over(queues[0], queues[1]);
      arrivals.push_back(readers.next()->start(easel, queues[1], shape.whole()));
      hand_over(queues[1], queues[0]);
    }
  }
  held.open();

  for (cl_command_queue each : queues) check(cl::api::clFinish(each));
  for (const Arrival* arrival : arrivals) arrival->expect_right();
  easel.image.expect_read_gives();
}

// Image commands that wait in one queue run in turn.
SCENARIO(images, held_in_one_queue, images_in_turn, once().with(main_image_forms())) {
  hold_history(*this, parameter(), {queue(), queue()});
}

// Image commands that wait in two queues, tied by events, run in turn.
SCENARIO(images, held_in_two_queues, images_in_turn, once().with(main_image_forms())) {
  hold_history(*this, parameter(), {queue(), make_queue()});
}

// Until 2.2-9 a blocking write could return once it had taken a copy of the data.
const Rule image_write_blocks{"write_image.blocks", FaultClass::ordering, section::image_transfers, "2.2.9",
                              "clEnqueueWriteImage returns, when it blocks, only once the command has completed."};

// A blocking clEnqueueWriteImage has taken its data when it returns.
SCENARIO(images, blocking_write, image_write_blocks, over(any::host_ptr_buffer)) {
  Image& image = image_of_kind(*this, {});
  for (const bool own_list : {true, false}) {
    Latch& held = latch();
    if (!own_list) image.write(later().behind(held.event()));
    held.open_within(std::chrono::milliseconds(2));

    alter(image.write(own_list ? now().behind(held.event()) : now(), image.inside()), 1);

    expect_waited(held, "clEnqueueWriteImage", "A blocking clEnqueueWriteImage");
    image.expect_read_gives(make_queue());
  }
}

// An image is written on one queue and read on another.
// Each writer's work is finished on one queue, and then looked at through another.
SCENARIO(images, finished_on_another_queue, images_in_turn, once().with(main_image_forms())) {
  Easel easel(*this, parameter());
  const unsigned offered = means_of(easel);
  InTurn readers{ways_with(image_readers(), offered)};
  cl_command_queue other = make_queue();
  for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
    const ImageReader* const reader = readers.next();
    reader->expect_right(easel, easel.image.whole());
    finish();
    writer->write(easel, other, easel.box(random().below(8)));
    check(cl::api::clFinish(other));
    reader->expect_right(easel, easel.image.whole());
  }
}

// An image keeps its pixels while it lies idle and other work runs.
// A driver evicts an image that has lain idle, and must load it again with the pitches, and the changes, that it has.
SCENARIO(images, after_lying_idle, std::nullopt, once().with(citing_their_rules(main_image_forms()))) {
  Easel easel(*this, parameter());
  const unsigned offered = means_for(easel, means::kernel_reads);
  Memory& other = allocate(kind_named("buffer"), 64);
  const auto lie_idle = [&](int launches) {
    for (int launch = 0; launch < launches; ++launch) other.scramble(later(), other.whole());
    finish();
    const cl::Queue passing = context().make_queue();
    other.fill({passing.get()}, other.whole(), 4);
    check(cl::api::clFinish(passing.get()));
  };
  const auto expect_kernel_sees = [&] {
    easel.image.scan(later(), easel.image.whole(), easel.scratch());
    easel.scratch().expect_read_gives();
  };
  // Last used by a kernel that read it, by one that wrote it, and by the host.
  expect_kernel_sees();
  lie_idle(many_times);
  expect_kernel_sees();
  if ((offered & means::kernel_writes) != 0) easel.image.paint(later(), easel.image.inside());
  lie_idle(70);
  easel.image.expect_read_gives();
  expect_kernel_sees();
  easel.image.write(later(), easel.box(7));
  lie_idle(70);
  easel.image.fill(later(), easel.box(7));
  expect_kernel_sees();
  tour(easel, 1);
}

// Dozens of live images each keep their own pixels.
// More images than a driver's table of copies or descriptors is likely to hold, each left with unread changes.
SCENARIO(images, many_at_once, image_shows_latest,
         over(any::host_ptr_buffer)
             .with(Parameters<ImageShape>{{"2d", {}},
                                          {"1d_over_buffer",
                                           {.type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .extent = {100, 1, 1}},
                                           {},
                                           image_shares_buffer}})) {
  std::list<Easel> easels;
  while (easels.size() < 70) easels.emplace_back(*this, parameter());
  for (Easel& easel : easels) easel.image.share_kernels_of(easels.front().image);
  const unsigned offered = means_of(easels.front()) & ~(means::buffer | means::parent);
  InTurn writers{ways_with(image_writers(), offered)};
  InTurn readers{ways_with(image_readers(), offered)};
  for (Easel& easel : easels) {
    easel.image.fill(later(), easel.image.inside());
    writers.next()->write(easel, queue(), easel.box(7));
  }
  for (Easel& easel : easels) readers.next()->expect_right(easel, easel.image.whole());
}

}  // namespace
}  // namespace svmcheck
