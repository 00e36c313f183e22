// Cases that need or ask for more than 256 MiB. They run only with --large, and never ask for more than the device has.
#include "suites/bare_memory.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t past_2gib = (std::size_t{2} << 30) + 8192;

// Half of the device's memory at most, since on a CPU it is the host's too.
void need_room(const Case& test, std::size_t size, std::size_t copies) {
  need(sizeof(void*) == 8, "a 32-bit process has no room for it");
  need(size <= test.device().max_allocation && copies * size <= test.device().global_memory / 2,
       "the device has too little memory");
}

const Rule large_sizes{
    "large.past_2gib", FaultClass::data, section::creating_buffers, "1.2",
    "Transfers, fills, maps and kernels are right at sizes and offsets past 2 GiB, where a 32-bit int wraps."};

// Commands on an allocation of more than 2 GiB, where 32-bit sizes overflow.
SCENARIO(large, past_2gib, large_sizes,
         over(any::plain_buffer | any::coarse_svm | any::device_usm)
             .with(Parameters<void (*)(Case&, Memory&)>{
                 {"fill",
                  [](Case& test, Memory& memory) {
                    memory.fill(test.later(), {4, memory.size() - 8}, 4);
                  }},
                 {"far_write",
                  [](Case& test, Memory& memory) {
                    memory.write(test.later(), {memory.size() - 4097, 4000});
                  }},
                 {"far_copy",
                  [](Case& test, Memory& memory) {
                    memory.copy_from(test.later(), {memory.size() - 4097, 4000}, memory, 1);
                  }},
                 {"host_access",
                  [](Case& /*test*/, Memory& memory) {
                    memory.host_writes({1, memory.size() - 2});
                  }}})
             .marked(&Cases::alone)) {
  need_room(*this, past_2gib, 3);
  Memory& memory = allocate(past_2gib);
  parameter()(*this, memory);
  memory.expect_kernel_sees();
  memory.expect_read_gives();
}

// From 1.1 to 2.2 a driver was free to accept such a buffer.
const Rule beyond_the_limit{"large.beyond_max_allocation", FaultClass::error_code, section::creating_buffers, "3.0",
                            "A size above CL_DEVICE_MAX_MEM_ALLOC_SIZE gives CL_INVALID_BUFFER_SIZE for a buffer and "
                            "for USM, and NULL from clSVMAlloc."};

const Rule beyond_the_host_limit{"large.beyond_max_host_allocation", FaultClass::error_code, section::usm, not_settled,
                                 "CL_DEVICE_MAX_MEM_ALLOC_SIZE limits USM host memory too."};

// An allocation beyond CL_DEVICE_MAX_MEM_ALLOC_SIZE is refused.
SCENARIO(large, beyond_max_allocation, beyond_the_limit,
         over(any::plain_buffer | any::coarse_svm | kinds_with(trait::usm_calls))
             .citing(trait::usm_calls, beyond_the_host_limit)
             .citing(trait::one_device, beyond_the_limit)
             .marked(&Cases::alone)) {
  need(device().max_allocation < SIZE_MAX, "no size_t of this process is beyond the device's limit");
  const std::size_t size = device().max_allocation + 1;
  need(size <= device().global_memory, "that would be more memory than the device has");
  if (kind().has(trait::buffer_calls)) {
    const cl::Made<cl_mem> made = cl::api::clCreateBuffer(context().get(), 0, size, nullptr);
    keep(cl::Buffer(made.value));
    expect_error(made, CL_INVALID_BUFFER_SIZE);
  } else if (kind().has(trait::svm_calls)) {
    expect_address(allocate_bare(*this, size).value, nullptr, FaultClass::error_code, "clSVMAlloc", "its result");
  } else {
    expect_error(allocate_bare(*this, size), CL_INVALID_BUFFER_SIZE);
  }
}

}  // namespace
}  // namespace svmcheck
