#include "reports/porting.hpp"

namespace svmcheck {
namespace {

struct Way {
  std::string_view kind;
  std::string_view text;
  bool needs_maps = false;
};

struct CudaCall {
  std::string_view cuda;
  std::string_view scenario;
  std::vector<Way> ways;  // Best first.
};

const std::vector<CudaCall>& cuda_calls() {
  const Way fine{"svm_fine", "clSVMAlloc, fine grain"};
  const Way coarse{"svm_coarse", "clSVMAlloc, coarse grain", true};
  const Way system{"svm_system", "malloc, as system SVM"};
  const Way usm_host{"usm_host", "clHostMemAllocINTEL"};
  const Way usm_shared{"usm_shared", "clSharedMemAllocINTEL"};
  const Way pinned{"alloc_host_ptr", "a buffer with CL_MEM_ALLOC_HOST_PTR", true};
  const Way rectangles{"buffer", "a buffer with clEnqueueWriteBufferRect and clEnqueueReadBufferRect"};
  static const std::vector<CudaCall> calls{
      {"cudaMalloc, cudaMemcpy",
       "managed.cuda_malloc",
       {{"svm_coarse", "clSVMAlloc with clEnqueueSVMMemcpy"},
        {"usm_device", "clDeviceMemAllocINTEL with clEnqueueMemcpyINTEL"},
        {"buffer", "a buffer with clEnqueueWriteBuffer and clEnqueueReadBuffer"}}},
      {"cudaMallocHost", "managed.cuda_malloc_host", {usm_host, fine, pinned}},
      {"cudaHostAlloc, portable", "managed.cuda_host_alloc_portable", {usm_host, fine, pinned}},
      {"cudaHostAlloc, write-combined",
       "managed.cuda_host_alloc_write_combined",
       {{"usm_host", "clHostMemAllocINTEL with CL_MEM_ALLOC_WRITE_COMBINED_INTEL"},
        {"alloc_host_ptr", "a buffer with CL_MEM_ALLOC_HOST_PTR and CL_MEM_HOST_WRITE_ONLY", true}}},
      {"cudaHostAlloc, mapped", "managed.cuda_host_alloc_mapped", {usm_host, fine, pinned}},
      {"cudaHostRegister",
       "managed.cuda_host_register",
       {system, {"use_host_ptr", "a buffer with CL_MEM_USE_HOST_PTR", true}}},
      {"cudaMallocPitch", "managed.cuda_malloc_pitch", {rectangles}},
      {"cudaMalloc3D", "managed.cuda_malloc_3d", {rectangles}},
      {"cudaMallocManaged", "managed.cuda_malloc_managed", {fine, usm_shared, system, coarse}},
      {"cudaMemPrefetchAsync",
       "managed.cuda_prefetch",
       {{"svm_fine", "clEnqueueSVMMigrateMem, fine grain"},
        {"usm_shared", "clEnqueueMigrateMemINTEL"},
        {"svm_coarse", "clEnqueueSVMMigrateMem, coarse grain", true}}},
      {"cudaMemAdvise", "managed.cuda_advise", {{"usm_shared", "clEnqueueMemAdviseINTEL"}}},
      {"cudaMemset, on managed memory",
       "managed.cuda_memset",
       {{"svm_fine", "clEnqueueSVMMemFill, fine grain"},
        {"usm_shared", "clEnqueueMemFillINTEL"},
        {"svm_coarse", "clEnqueueSVMMemFill, coarse grain", true}}},
  };
  return calls;
}

}  // namespace

std::vector<PortingRow> porting_table(const Device& device) {
  std::map<std::pair<std::string_view, std::string_view>, Tally> tallies;
  for (const Result& result : device.results) {
    if (suite_of(result.name) == "managed") tallies[{scenario_of(result.name), result.kind}].add(result.status);
  }
  std::vector<PortingRow> table;
  for (const CudaCall& call : cuda_calls()) {
    PortingRow row{.cuda = std::string(call.cuda), .cases = std::string(call.scenario) + ".*"};
    bool all_unsupported = true;
    for (const Way& way : call.ways) {
      const Tally& tally = tallies[{call.scenario, way.kind}];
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
