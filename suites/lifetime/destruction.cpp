// After each errand, objects are alive while they are held, and gone when they are not.
#include <fmt/format.h>

#include <array>

#include "suites/callbacks.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/images/ways.hpp"
#include "suites/lifetime/deaths.hpp"
#include "suites/lifetime/errands.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

// After each sort of command, a buffer dies when it is released and no sooner (leak, early free).
SCENARIO(lifetime, buffer_after, buffer_dies_in_time,
         once().with(errands_over(any::buffer_storage | any::plain_sub_buffer))) {
  cl::Queue& own = keep(context().make_queue());
  std::unique_ptr<Traffic>& traffic = brief_traffic(*this, kind(), 1_KiB, own.get());
  Callbacks& deaths = on_destruction(storage_of(traffic->memory()));
  history() = "The command ran plainly, blocking with an event, and behind a user event.";

  run_in_every_way(*this, *parameter(), *traffic, own.get());

  if (!expect_alive(deaths)) return abandon();
  traffic->expect_right(own.get());

  history() = "The command ran in three ways, and once more with no wait before the buffer's release.";
  parameter()->run(*this, *traffic, {own.get()});
  traffic->release_kernels();
  traffic->release_memory();
  traffic->settle(own.get());
  traffic.reset();
  check(own.reset());
  expect_death(deaths);
}

// A buffer does not leak after many commands or large ones.
// A large transfer and the hundredth command take other paths, and a second queue has records of its own.
SCENARIO(lifetime, buffer_after_much, buffer_dies_in_time,
         over(any::plain_buffer | any::host_ptr_buffer)
             .with(Parameters<std::size_t>{
                 {"many", 1_KiB}, {"past_64kib", 68_KiB}, {"past_1mib", 1_MiB + 128, any::plain_buffer}})) {
  const std::array queues{&keep(context().make_queue()), &keep(context().make_queue())};
  std::unique_ptr<Traffic>& traffic = brief_traffic(*this, kind(), parameter(), queues[0]->get());
  Callbacks& deaths = on_destruction(traffic->memory().buffer());
  const Uses uses = uses_of(kind(), [](Use use) { return use != Use::kernel_read; });
  const std::size_t rounds = parameter() > 1_KiB ? 2 : 70;
  history() = fmt::format("{} commands of each sort, on two queues in turn.", rounds);

  for (std::size_t turn = 0; turn < uses.size(); ++turn) {
    cl_command_queue next = queues.at(turn % 2)->get();
    const std::size_t size = uses[turn] == Use::kernel_write || rounds > 2 ? 200 : parameter();
    for (std::size_t i = 0; i < rounds; ++i) {
      traffic->run(uses[turn], {next, i == 0}, {0, size});
      if (i == 0) traffic->settle(next);
    }
    traffic->settle(next);
  }

  expect_alive(deaths);
  traffic.reset();
  for (cl::Queue* each : queues) check(each->reset());
  expect_death(deaths);
}

// Once a buffer's destructor callback has run, its host memory is left alone and the callback never runs again.
// A driver may put off the write-back of a kernel's bytes, and give the dead buffer's record to a new one.
SCENARIO(lifetime, after_its_death, buffer_dies_in_time, over(any::host_ptr_buffer)) {
  const auto host = std::make_shared<HostBlock>(5_KiB, Placement{page_size()});
  for (const Use use : {Use::kernel_write, Use::fill, Use::copy_in}) {
    history() = fmt::format("A buffer was released right after a {}, and others came and went.", name_of(use));
    cl::Queue& own = keep(context().make_queue());
    fill_pattern(*host, random().next());
    cl_mem buffer = check(cl::api::clCreateBuffer(context().get(), CL_MEM_USE_HOST_PTR, host->size(), host->data()));
    std::unique_ptr<Traffic>& traffic = traffic_over(*this, buffer, *host);
    Callbacks& deaths = on_destruction(buffer);
    keep_until_destroyed(buffer, host);
    traffic->run(use, {own.get()});
    traffic->release_kernels();
    traffic->release_memory();
    traffic->settle(own.get());
    check(own.reset());
    if (!expect_death(deaths)) return;

    const HostBlock reused = pattern(host->size());
    std::ranges::copy(reused, host->begin());
    for (int i = 0; i < 4; ++i) {
      std::unique_ptr<Traffic>& heir = brief_traffic(*this, kind(), host->size(), queue());
      heir->run(Use::kernel_write, later());
      heir->expect_right(queue(), Use::host_read);
      heir.reset();
    }

    expect_bytes(*host, reused, {"clReleaseMemObject", "the dead buffer's host memory held"});
    expect_death(deaths);
  }
}

// A case keeps this before all else, so that it goes last. Then all that it watches must be dead.
class Deathwatch {
 public:
  Deathwatch() = default;
  Deathwatch(const Deathwatch&) = delete;
  Deathwatch& operator=(const Deathwatch&) = delete;
  ~Deathwatch() {
    for (Callbacks* log : logs_) {
      if (!Case::HasFailure()) expect_death(*log);
    }
  }

  void watch(cl_mem object) { logs_.push_back(&on_destruction(object)); }
  void expect_all_alive() const {
    for (Callbacks* log : logs_) {
      if (!expect_alive(*log)) return;
    }
  }

 private:
  std::vector<Callbacks*> logs_;
};

// An image does not leak after it was written and read in every way.
// Commands on an image take other paths than those on a buffer, and one over a buffer holds that too.
SCENARIO(lifetime, image_after, buffer_dies_in_time, once().with(main_image_forms())) {
  auto& deaths = keep_new<Deathwatch>();
  Easel easel(*this, parameter());
  for (cl_mem each : {easel.image.get(), easel.partner().get(), easel.scratch().buffer()}) deaths.watch(each);
  if (easel.image.buffer() != nullptr) deaths.watch(easel.image.buffer()->buffer());
  const unsigned offered = means_of(easel);
  history() = "An image was written and read in every way, with another image and a buffer at the other end.";

  for (const ImageReader* reader : ways_with(image_readers(), offered)) reader->start(easel, queue(), easel.box(0));
  for (const ImageWriter* writer : ways_with(image_writers(), offered)) writer->write(easel, queue(), easel.box(7));
  for (const cl_mem_migration_flags flags : {CL_MIGRATE_MEM_OBJECT_HOST, 0}) easel.image.migrate(later(), flags);
  finish();

  deaths.expect_all_alive();
}

}  // namespace
}  // namespace svmcheck
