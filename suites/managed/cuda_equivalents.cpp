// CUDA's memory calls, each as a working OpenCL program. harness/results/porting.cpp makes a table of the results.
#include <numeric>

#include "suites/chase/graph.hpp"
#include "suites/rectangle.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

struct Grid {
  cl_uint dimensions;
  Triple extent;  // In ints.

  std::size_t bytes() const { return extent[0] * extent[1] * extent[2] * sizeof(cl_int); }
};

const Parameters<Grid> grids{{"1d", {1, {1000, 1, 1}}}, {"2d", {2, {70, 15, 1}}}, {"3d", {3, {33, 6, 5}}}};

auto launches_on(const Kinds& kinds) { return over(kinds).with(grids); }

// out = in + a number for each point. The pitches count ints; 0 means tight.
void add_position(Case& test, const Grid& grid, const Memory& in, Memory& out, std::size_t row_pitch = 0,
                  std::size_t slice_pitch = 0) {
  const auto [width, height, depth] = grid.extent;
  if (row_pitch == 0) row_pitch = width;
  if (slice_pitch == 0) slice_pitch = row_pitch * height;
  const char* call = test.kernel("bytes.cl", "add_position")
                         .with(in, out, width, row_pitch, slice_pitch)
                         .run_grid(test.later(), grid.dimensions, grid.extent);
  const std::vector<cl_uint> input = records_in<cl_uint>(in);
  std::vector<cl_uint> output = records_in<cl_uint>(out);
  for (std::size_t z = 0; z < depth; ++z) {
    for (std::size_t y = 0; y < height; ++y) {
      const std::size_t row = z * slice_pitch + y * row_pitch;
      for (std::size_t x = 0; x < width; ++x) output[row + x] = input[row + x] + 1 + x + 1000 * y + 100000 * z;
    }
  }
  expect_records(out, call, output);
}

Rule equivalent(const char* id, Section section, const char* text) {
  return {std::string("managed.") + id, FaultClass::data, section, "1.0", text};
}

const Rule managed_memory = equivalent("one_allocation", section::svm,
                                       "As with cudaMallocManaged, host and kernels take turns on one allocation, with "
                                       "a wait between them and at most a map.");
const Rule explicit_copies =
    equivalent("explicit_copies", section::transfers,
               "As with cudaMalloc and cudaMemcpy, data are copied to device memory, changed there and copied back.");

// A kernel stores into shared memory and the host reads it, as with CUDA's managed (unified) memory.
// The classic program: 1,000 ints, a kernel that stores 10 + 100 + i, a wait, and a read on the host.
SCENARIO(managed, store_and_read, managed_memory, over(kinds_with(trait::pointers))) {
  std::vector<cl_int> sums(1000);
  Memory& memory = allocate(sums.size() * sizeof(cl_int));

  const char* call = kernel("bytes.cl", "store_sums").with(memory, 10U, 100U, sums.size()).run(later(), sums.size());
  finish();

  std::iota(sums.begin(), sums.end(), 10 + 100);
  expect_records(memory, call, sums);
  memory.expect_host_sees();
}

void copy_in_add_copy_out(Case& test, const Grid& grid) {
  Memory& in = test.allocate(grid.bytes());
  Memory& out = test.allocate(grid.bytes());
  in.write(test.now(), in.whole());
  add_position(test, grid, in, out);
  out.expect_read_gives();
}

// A copy to the device, a kernel and a copy back, as with cudaMemcpy.
// Its explicit form.
SCENARIO(managed, copy_in_and_out, explicit_copies, over(all_kinds())) { copy_in_add_copy_out(*this, grids[0].value); }

// Device memory with explicit copies, as with cudaMalloc and cudaMemcpy.
SCENARIO(managed, cuda_malloc, explicit_copies, launches_on(any::plain_buffer | any::coarse_svm | any::device_usm)) {
  copy_in_add_copy_out(*this, parameter());
}

// Copies from pinned memory to a buffer and back, without blocking. `source` may be write-only to the host.
void stage_through(Case& test, const Grid& grid, Memory& source, Memory& destination, cl_command_queue copier) {
  Memory& on_device = test.allocate(kind_named("buffer"), grid.bytes());
  const bool mapped = !test.kind().has(trait::direct);
  source.host_writes(source.whole());

  if (mapped) {
    on_device.copy_from({copier}, on_device.whole(), source, 0);
  } else {
    on_device.given_by(check(on_device.raw().write({copier}, on_device.whole(), source.address())), source.expected());
  }
  check(cl::api::clFinish(copier));
  add_position(test, grid, on_device, on_device);
  if (mapped) {
    destination.copy_from(test.later(), destination.whole(), on_device, 0);
  } else {
    destination.given_by(check(on_device.raw().read(test.later(), on_device.whole(), destination.address())),
                         on_device.expected());
  }
  destination.expect_host_sees();
}

const Rule pinned_staging = equivalent("pinned_staging", section::creating_buffers,
                                       "As with cudaMallocHost and cudaHostAlloc, host memory from the driver serves "
                                       "as either end of copies that do not block, from any queue.");
const Rule usm_staging{"managed.usm_staging", FaultClass::data, section::usm, not_settled,
                       "USM host memory can be the host's end of a buffer's read or write."};
const auto pinned = launches_on(any::pinned_buffer | any::fine_svm | any::host_usm);
const auto staging = pinned.citing(trait::usm_calls, usm_staging);

// Transfers through pinned (page-locked) host memory, as with cudaMallocHost.
SCENARIO(managed, cuda_malloc_host, pinned_staging, staging) {
  stage_through(*this, parameter(), allocate(parameter().bytes()), allocate(parameter().bytes()), queue());
}

// Pinned host memory on a second queue, as with cudaHostAllocPortable.
// OpenCL's counterpart of "every CUDA context" is every queue of the context, on whichever device.
SCENARIO(managed, cuda_host_alloc_portable, pinned_staging, staging) {
  stage_through(*this, parameter(), allocate(parameter().bytes()), allocate(parameter().bytes()), make_queue());
}

// Write-combined host memory, as with cudaHostAllocWriteCombined.
SCENARIO(managed, cuda_host_alloc_write_combined, pinned_staging,
         launches_on(any::pinned_buffer | any::host_usm).citing(trait::usm_calls, usm_staging)) {
  Memory& source = allocate(parameter().bytes(),
                            kind().has(trait::usm_calls) ? CL_MEM_ALLOC_WRITE_COMBINED_INTEL : CL_MEM_HOST_WRITE_ONLY);
  stage_through(*this, parameter(), source, allocate(parameter().bytes()), queue());
}

// The host and a kernel take turns on the same memory, with `between` after each of the host's turns.
void take_turns(Case& test, const Grid& grid, void (*between)(Case&, Memory&) = nullptr) {
  Memory& memory = test.allocate(grid.bytes());
  for (std::size_t turn = 0; turn < 3; ++turn) {
    memory.host_writes({turn * 1000, 1500});
    if (between != nullptr) between(test, memory);
    add_position(test, grid, memory, memory);
    memory.expect_host_sees();
  }
}

const Rule host_memory_in_kernels = equivalent("host_memory_in_kernels", section::creating_buffers,
                                               "As with mapped cudaHostAlloc memory and cudaHostRegister, kernels work "
                                               "on host memory with no copy by the program.");

// Kernels use pinned host memory in place (zero-copy), as with cudaHostAllocMapped.
SCENARIO(managed, cuda_host_alloc_mapped, host_memory_in_kernels, pinned) { take_turns(*this, parameter()); }

// Kernels use the program's own memory, as with cudaHostRegister.
SCENARIO(managed, cuda_host_register, host_memory_in_kernels, launches_on(any::host_ptr_buffer | any::system_svm)) {
  take_turns(*this, parameter());
}

// Host and kernels take turns on unified memory, as with cudaMallocManaged.
SCENARIO(managed, cuda_malloc_managed, managed_memory, launches_on(any::svm | any::shared_usm)) {
  take_turns(*this, parameter());
}

const auto migrating = launches_on(any::allocated_svm | any::shared_usm);

// Migration between the turns of host and kernels, as with cudaMemPrefetchAsync.
SCENARIO(managed, cuda_prefetch,
         equivalent("prefetch", section::svm_migrate,
                    "As with cudaMemPrefetchAsync, a migration between the turns changes no result."),
         migrating) {
  take_turns(*this, parameter(), [](Case& test, Memory& memory) {
    memory.migrate(test.later(), CL_MIGRATE_MEM_OBJECT_HOST);
    memory.migrate(test.later(), 0);
  });
}

// A fill between the turns of host and kernels, as with cudaMemset.
SCENARIO(managed, cuda_memset,
         equivalent("memset", section::svm_fill,
                    "As with cudaMemset, a fill of bytes between the turns is seen by the next kernel."),
         migrating) {
  take_turns(*this, parameter(), [](Case& test, Memory& memory) { memory.fill(test.later(), {501, 2001}, 1); });
}

const Rule advice{
    "managed.advice", FaultClass::data, section::usm, not_settled,
    "As with cudaMemAdvise, advice changes no result. The extension defines no advice, so the empty one stands in."};

// Advice between the turns of host and kernels, as with cudaMemAdvise.
SCENARIO(managed, cuda_advise, advice, launches_on(any::shared_usm)) {
  take_turns(*this, parameter(), [](Case& test, Memory& memory) {
    check(cl::api::clEnqueueMemAdviseINTEL(test.queue(), memory.address(), memory.size(), 0, 0, nullptr, nullptr));
  });
}

const Rule pitched = equivalent("pitched", section::rectangles,
                                "As with cudaMallocPitch and cudaMalloc3D, tight host data go to padded rows and back, "
                                "and the padding stays untouched.");

void use_pitched(Case& test, const Grid& grid, std::size_t spare_rows) {
  const Triple region{grid.extent[0] * sizeof(cl_int), grid.extent[1], grid.extent[2]};
  const std::size_t row_pitch = (region[0] / 256 + 1) * 256;
  const Side padded{{}, row_pitch, row_pitch * (region[1] + spare_rows)};
  Memory& memory = test.allocate(padded.slice_pitch * region[2]);

  write_rectangle(test, test.later(), memory, {region, {}, padded});
  add_position(test, grid, memory, memory, row_pitch / sizeof(cl_int), padded.slice_pitch / sizeof(cl_int));

  read_rectangle(test, test.now(), memory, {region, padded, {}}).expect_right();
  memory.expect_read_gives();
}

// Pitched 2D memory, as with cudaMallocPitch and cudaMemcpy2D.
SCENARIO(managed, cuda_malloc_pitch, pitched, launches_on(any::plain_buffer)) { use_pitched(*this, parameter(), 0); }

// Pitched 3D memory, as with cudaMalloc3D and cudaMemcpy3D.
SCENARIO(managed, cuda_malloc_3d, pitched, launches_on(any::plain_buffer)) { use_pitched(*this, parameter(), 2); }

}  // namespace
}  // namespace svmcheck
