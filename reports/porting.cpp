#include "reports/porting.hpp"

#include "harness/memory/kind.hpp"

namespace svmcheck {
namespace {

// The memory kinds with all the `wanted` traits and none of the `unwanted`.
struct Memories {
  unsigned wanted;
  unsigned unwanted = 0;

  bool hold(const Result& result) const {
    const Kind* kind = find_kind(result.kind);
    return kind != nullptr && kind->has(wanted) && !kind->has_any(unwanted);
  }
};

constexpr unsigned variants = trait::view | trait::copied | trait::unaligned;
constexpr Memories plain_buffers{trait::buffer_calls,
                                 variants | trait::host_ptr | trait::host_allocated | trait::pointers};
constexpr Memories pinned_buffers{trait::host_allocated, variants};
constexpr Memories coarse_svm{trait::svm_calls, trait::direct};
constexpr Memories fine_svm{trait::svm_calls | trait::direct, trait::atomics};
constexpr Memories host_usm{trait::usm_calls, trait::one_device};
constexpr Memories shared_usm{trait::usm_calls | trait::direct | trait::one_device};

struct Way {
  Memories memories;
  std::string_view text;
  bool needs_maps = false;
};

struct CudaCall {
  std::string_view cuda;
  std::string_view scenario;
  std::vector<Way> ways;  // Best first.
};

const std::vector<CudaCall>& cuda_calls() {
  const Way fine{fine_svm, "clSVMAlloc, fine grain"};
  const Way coarse{coarse_svm, "clSVMAlloc, coarse grain", true};
  const Way system{{trait::system}, "malloc, as system SVM"};
  const Way usm_host{host_usm, "clHostMemAllocINTEL"};
  const Way usm_shared{shared_usm, "clSharedMemAllocINTEL"};
  const Way pinned{pinned_buffers, "a buffer with CL_MEM_ALLOC_HOST_PTR", true};
  const Way rectangles{plain_buffers, "a buffer with clEnqueueWriteBufferRect and clEnqueueReadBufferRect"};
  static const std::vector<CudaCall> calls{
      {"cudaMalloc, cudaMemcpy",
       "managed.cuda_malloc",
       {{coarse_svm, "clSVMAlloc with clEnqueueSVMMemcpy"},
        {{trait::usm_calls, trait::direct}, "clDeviceMemAllocINTEL with clEnqueueMemcpyINTEL"},
        {plain_buffers, "a buffer with clEnqueueWriteBuffer and clEnqueueReadBuffer"}}},
      {"cudaMallocHost", "managed.cuda_malloc_host", {usm_host, fine, pinned}},
      {"cudaHostAlloc, portable", "managed.cuda_host_alloc_portable", {usm_host, fine, pinned}},
      {"cudaHostAlloc, write-combined",
       "managed.cuda_host_alloc_write_combined",
       {{host_usm, "clHostMemAllocINTEL with CL_MEM_ALLOC_WRITE_COMBINED_INTEL"},
        {pinned_buffers, "a buffer with CL_MEM_ALLOC_HOST_PTR and CL_MEM_HOST_WRITE_ONLY", true}}},
      {"cudaHostAlloc, mapped", "managed.cuda_host_alloc_mapped", {usm_host, fine, pinned}},
      {"cudaHostRegister",
       "managed.cuda_host_register",
       {system, {{trait::host_ptr, variants}, "a buffer with CL_MEM_USE_HOST_PTR", true}}},
      {"cudaMallocPitch", "managed.cuda_malloc_pitch", {rectangles}},
      {"cudaMalloc3D", "managed.cuda_malloc_3d", {rectangles}},
      {"cudaMallocManaged", "managed.cuda_malloc_managed", {fine, usm_shared, system, coarse}},
      {"cudaMemPrefetchAsync",
       "managed.cuda_prefetch",
       {{fine_svm, "clEnqueueSVMMigrateMem, fine grain"},
        {shared_usm, "clEnqueueMigrateMemINTEL"},
        {coarse_svm, "clEnqueueSVMMigrateMem, coarse grain", true}}},
      {"cudaMemAdvise", "managed.cuda_advise", {{shared_usm, "clEnqueueMemAdviseINTEL"}}},
      {"cudaMemset, on managed memory",
       "managed.cuda_memset",
       {{fine_svm, "clEnqueueSVMMemFill, fine grain"},
        {shared_usm, "clEnqueueMemFillINTEL"},
        {coarse_svm, "clEnqueueSVMMemFill, coarse grain", true}}},
  };
  return calls;
}

}  // namespace

std::vector<PortingRow> porting_table(const Device& device) {
  std::vector<PortingRow> table;
  for (const CudaCall& call : cuda_calls()) {
    PortingRow row{.cuda = std::string(call.cuda), .cases = std::string(call.scenario) + ".*"};
    bool all_unsupported = true;
    for (const Way& way : call.ways) {
      Tally tally;
      for (const Result& result : device.results) {
        if (scenario_of(result.name) == call.scenario && way.memories.hold(result)) tally.add(result.status);
      }
      const bool finished = tally.of(Status::notrun) == 0;
      all_unsupported = all_unsupported && finished && tally.tested() == 0 && tally.of(Status::unsupported) > 0;
      if (tally.tested() > tally.of(Status::pass)) {
        row.broken.emplace_back(way.text);
      } else if (finished && tally.tested() > 0 && row.way.empty()) {
        row.way = way.text;
        row.state = way.needs_maps ? "needs maps" : "direct";
      }
    }
    if (row.way.empty()) row.state = !row.broken.empty() ? "broken" : all_unsupported ? "missing" : "not tested";
    table.push_back(std::move(row));
  }
  return table;
}

}  // namespace svmcheck
