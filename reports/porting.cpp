#include "reports/porting.hpp"

#include <fmt/format.h>

#include "harness/memory/kind.hpp"
#include "harness/text/text.hpp"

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

// How the host gets at the data.
enum class Access { direct, maps, copies };

struct Way {
  Memories memories;
  std::string_view text;  // A failure in a call that this names counts against it, on any kind.
  Access access = Access::direct;
};

struct CudaCall {
  std::string_view cuda;
  std::string_view scenario;
  std::vector<Way> ways;      // Best first.
  std::string_view untested;  // What the scenario cannot show.
};

const std::vector<CudaCall>& cuda_calls() {
  const Way fine{fine_svm, "clSVMAlloc, fine grain"};
  const Way coarse{coarse_svm, "clSVMAlloc, coarse grain", Access::maps};
  const Way system{{trait::system}, "malloc, as system SVM"};
  const Way usm_host{host_usm, "clHostMemAllocINTEL"};
  const Way usm_shared{shared_usm, "clSharedMemAllocINTEL"};
  const Way pinned{pinned_buffers, "a buffer with CL_MEM_ALLOC_HOST_PTR", Access::maps};
  const Way rectangles{plain_buffers, "a buffer with clEnqueueWriteBufferRect and clEnqueueReadBufferRect",
                       Access::copies};
  static const std::vector<CudaCall> calls{
      {"cudaMalloc, cudaMemcpy",
       "managed.cuda_malloc",
       {{coarse_svm, "clSVMAlloc with clEnqueueSVMMemcpy", Access::copies},
        {{trait::usm_calls, trait::direct}, "clDeviceMemAllocINTEL with clEnqueueMemcpyINTEL", Access::copies},
        {plain_buffers, "a buffer with clEnqueueWriteBuffer and clEnqueueReadBuffer", Access::copies}}},
      {"cudaMallocHost", "managed.cuda_malloc_host", {usm_host, fine, pinned}},
      {"cudaHostAlloc, portable",
       "managed.cuda_host_alloc_portable",
       {usm_host, fine, pinned},
       "tested in one context only: OpenCL memory belongs to its context"},
      {"cudaHostAlloc, write-combined",
       "managed.cuda_host_alloc_write_combined",
       {{host_usm, "clHostMemAllocINTEL with CL_MEM_ALLOC_WRITE_COMBINED_INTEL"},
        {pinned_buffers, "a buffer with CL_MEM_ALLOC_HOST_PTR and CL_MEM_HOST_WRITE_ONLY", Access::maps}}},
      {"cudaHostAlloc, mapped", "managed.cuda_host_alloc_mapped", {usm_host, fine, pinned}},
      {"cudaHostRegister",
       "managed.cuda_host_register",
       {system, {{trait::host_ptr, trait::view}, "a buffer with CL_MEM_USE_HOST_PTR", Access::maps}}},
      {"cudaMallocPitch", "managed.cuda_malloc_pitch", {rectangles}},
      {"cudaMalloc3D", "managed.cuda_malloc_3d", {rectangles}},
      {"cudaMallocManaged", "managed.cuda_malloc_managed", {fine, usm_shared, system, coarse}},
      {"cudaMemPrefetchAsync",
       "managed.cuda_prefetch",
       {{fine_svm, "clEnqueueSVMMigrateMem, fine grain"},
        {shared_usm, "clEnqueueMigrateMemINTEL"},
        {coarse_svm, "clEnqueueSVMMigrateMem, coarse grain", Access::maps}}},
      {"cudaMemAdvise", "managed.cuda_advise", {{shared_usm, "clEnqueueMemAdviseINTEL"}}},
      {"cudaMemset, on managed memory",
       "managed.cuda_memset",
       {{fine_svm, "clEnqueueSVMMemFill, fine grain"},
        {shared_usm, "clEnqueueMemFillINTEL"},
        {coarse_svm, "clEnqueueSVMMemFill, coarse grain", Access::maps}}},
  };
  return calls;
}

bool names_call(const Way& way, const std::string& call) {
  const std::size_t at = call.starts_with("cl") ? way.text.find(call) : std::string_view::npos;
  const std::size_t end = at + call.size();
  return at != std::string_view::npos && (end == way.text.size() || way.text[end] == ' ' || way.text[end] == ',');
}

// A wrong query answer or error code, or a crash on an invalid call, does not keep a ported program from working.
bool harms_a_valid_program(const Result& result) {
  return is_failure(result.status) &&
         (result.refused || result.severity() == Severity::wrong_data ||
          (result.severity() == Severity::fatal && result.fault_class != FaultClass::error_code));
}

struct Evidence {
  Tally own;                         // The cases of the CUDA call's scenario.
  std::vector<std::string> warned;   // Among those.
  std::vector<std::string> harmful;  // Among the other cases of the way's kinds and calls.
  bool unfinished = false;

  bool works() const { return own.failures() == 0 && own.of(Status::pass) > 0 && !unfinished; }
  bool doubtful() const { return !harmful.empty() || !warned.empty(); }
};

Evidence evidence_for(const Device& device, const CudaCall& call, const Way& way) {
  Evidence evidence;
  for (const Result& result : device.results) {
    const bool own = scenario_of(result.name) == call.scenario;
    if (!own && result.status == Status::pass) continue;
    const bool of_its_kind = way.memories.hold(result);
    evidence.unfinished = evidence.unfinished || (of_its_kind && result.status == Status::notrun);
    if (own && of_its_kind) {
      evidence.own.add(result.status);
      if (result.status == Status::warn) evidence.warned.push_back(result.name);
    } else if (harms_a_valid_program(result) && (of_its_kind || names_call(way, result.call))) {
      evidence.harmful.push_back(result.name);
    }
  }
  return evidence;
}

PortingRow porting_row(const Device& device, const CudaCall& call) {
  PortingRow row{.cuda = std::string(call.cuda), .scenario = std::string(call.scenario)};
  const auto caution = [&](const Way& way, std::string_view what, std::string_view noun,
                           const std::vector<std::string>& cases) {
    if (cases.empty()) return;
    row.cautions.push_back(fmt::format("{}: {}{}", way.text, what, counted(cases.size(), noun)));
    row.counted_cases[row.cautions.back()] = cases;
  };
  const Way* sound = nullptr;
  const Way* doubtful = nullptr;
  bool missing = true;
  for (const Way& way : call.ways) {
    const Evidence evidence = evidence_for(device, call, way);
    const Tally& own = evidence.own;
    missing = missing && own.of(Status::unsupported) > 0 && own.tested() + own.of(Status::notrun) == 0;
    if (own.failures() > 0) row.broken.emplace_back(way.text);
    if (sound != nullptr || own.failures() > 0) continue;
    caution(way, "", "warning", evidence.warned);
    if (!evidence.works()) continue;
    caution(way, "its memory or calls fail ", "other case", evidence.harmful);
    if (!evidence.doubtful()) sound = &way;
    if (doubtful == nullptr) doubtful = &way;
  }
  if (const Way* best = sound != nullptr ? sound : doubtful) {
    row.way = best->text;
    for (const Kind* kind : kinds_with(best->memories.wanted, best->memories.unwanted))
      row.kinds.emplace_back(kind->name);
    row.copies = best->access == Access::copies;
    row.state = sound == nullptr || !call.untested.empty() ? "with care"
                : best->access == Access::maps             ? "needs maps"
                                                           : "direct";
    if (!call.untested.empty()) row.cautions.emplace_back(call.untested);
  } else {
    row.state = !row.broken.empty() ? "broken" : missing ? "missing" : "not tested";
  }
  return row;
}

}  // namespace

std::vector<PortingRow> porting_table(const Device& device) {
  std::vector<PortingRow> table;
  for (const CudaCall& call : cuda_calls()) table.push_back(porting_row(device, call));
  return table;
}

}  // namespace svmcheck
