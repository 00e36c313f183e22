// The changes to how memory is made, mapped and given up.
#include <utility>

#include "harness/worker/remedies/tap.hpp"

namespace svmcheck::remedies {
namespace {

// A case may make and give up far more than a device has room for at once.
constexpr std::uint64_t most_bytes_spent = std::uint64_t{128} << 20;

class MemoryTap final : public Tap {
 public:
  using Tap::Tap;

  void before(cl::Call& call) override {
    if (is(Change::plain_flags, call)) make_flags_plain(call);
    const bool allocates = !call.signature.enqueues && call["size"] != 0 && call[cl::Role::address] == 0;
    if (is(Change::padding, call) && allocates && affords(protocol::padding_bytes)) {
      call.at("size") += protocol::padding_bytes;
      note_applied();
    }
    if (is(Change::keep_objects, call) && affords(call.signature.enqueues ? 0 : call["size"])) keep(call);
  }

  bool was_fair() const override { return Tap::was_fair() && bytes_spent_ <= most_bytes_spent; }

 private:
  bool affords(std::uint64_t bytes) { return (bytes_spent_ += bytes) <= most_bytes_spent; }

  void make_flags_plain(cl::Call& call) {
    // A driver may write to the host memory of a buffer that is not read-only, and some cases seal theirs.
    const cl_mem_flags flags = call[cl::Role::mem_flags];
    if ((flags & cl::api::any_access) != 0 && (flags & CL_MEM_USE_HOST_PTR) == 0) {
      call.at(cl::Role::mem_flags) &= ~cl::api::any_access;
      note_applied();
    }
    if (call[cl::Role::map_flags] == CL_MAP_WRITE_INVALIDATE_REGION) {
      call.at(cl::Role::map_flags) = CL_MAP_WRITE;
      note_applied();
    }
  }

  void keep(cl::Call& call) {
    const std::string_view name = call.signature.name;
    if (name == "clReleaseKernel") keep(call, cl::api::clRetainKernel, cl::api::clReleaseKernel);
    if (name == "clReleaseContext") keep(call, cl::api::clRetainContext, cl::api::clReleaseContext);
    if (name == "clReleaseCommandQueue") {
      // The release would have done so.
      cl::api::clFlush(queue_of(call));
      keep(call, cl::api::clRetainCommandQueue, cl::api::clReleaseCommandQueue);
    }
    if (name == "clReleaseMemObject" && has_its_own_storage(given<cl_mem>(call, cl::Role::mem)))
      keep(call, cl::api::clRetainMemObject, cl::api::clReleaseMemObject);
    if (name == "clSVMFree" || name == "clMemFreeINTEL") keep_allocation(call);
  }

  template <class Handle>
  using Count = cl::Function<cl_int(CL_API_CALL*)(Handle)>;

  template <class Handle>
  void keep(const cl::Call& call, const Count<Handle>& retain, const Count<Handle>& release) {
    const auto object = cl::from_number<Handle>(call.arguments[0]);
    if (!retain(object).ok()) return;
    at_the_end([object, &release] { release(object); });
    note_applied();
  }

  // Any other must die before the memory under it.
  static bool has_its_own_storage(cl_mem memory) {
    cl_mem_flags flags = CL_MEM_USE_HOST_PTR;
    cl::api::clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
    cl_mem parent = nullptr;
    cl::api::clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, nullptr);
    return (flags & CL_MEM_USE_HOST_PTR) == 0 && (parent == nullptr || has_its_own_storage(parent));
  }

  // Both calls take NULL, and then do nothing.
  void keep_allocation(cl::Call& call) {
    void* const address = cl::from_number<void*>(std::exchange(call.at(cl::Role::address), 0));
    free_at_the_end(given<cl_context>(call, cl::Role::context), address, call.signature.name == "clSVMFree");
    note_applied();
  }

  std::atomic<std::uint64_t> bytes_spent_ = 0;
};

}  // namespace

std::unique_ptr<Tap> make_memory_tap(const protocol::Remedy& remedy) { return std::make_unique<MemoryTap>(remedy); }

}  // namespace svmcheck::remedies
