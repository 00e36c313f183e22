// One family's calls given a pointer that came from another family. A driver looks each pointer up to choose a path,
// and must then keep its records of both memories right.
#include <fmt/format.h>

#include <algorithm>

#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

const Rule any_host_pointer{"foreign.host_memory", FaultClass::data, section::transfers, "1.2",
                            "A mapped region and fine-grained SVM are host memory: every call that takes a host "
                            "pointer takes one into them."};
const Rule usm_pointer{
    "foreign.usm_pointer", FaultClass::data, section::usm, not_settled,
    "Buffer and SVM calls take host USM as host memory. The extension leans toward this, and leaves it unresolved."};

// The case's kind makes the calls; the parameter lends the pointer.
Parameters<const Kind*> lenders() {
  Parameters<const Kind*> all;
  for (const Kind* lender : any::buffer_storage | any::allocated_svm | any::host_usm) {
    Kinds callers = any::plain_buffer | any::host_ptr_buffer | any::coarse_svm | any::device_usm;
    // Within a family it is a plain copy. A USM copy may count as a command on SVM, which must then not be mapped.
    std::erase_if(callers, [&](const Kind* caller) {
      return caller->has(trait::pointers) &&
             (caller->family() == lender->family() || (lender->has(trait::svm_calls) && !lender->has(trait::direct)));
    });
    all.push_back({(lender->has(trait::direct) ? "in_" : "in_mapped_") + std::string(lender->name), lender, callers});
    if (lender->has(trait::usm_calls)) all.back().rule = usm_pointer;
  }
  return all;
}

Parameters<const Kind*> mapped_lenders() {
  Parameters<const Kind*> all = lenders();
  std::erase_if(all, [](const Named<const Kind*>& lender) { return lender.value->has(trait::direct); });
  return all;
}

// A pointer into memory, which is mapped for as long as that takes.
class Loan {
 public:
  Loan(Case& test, Memory& memory, cl_map_flags flags, Range range) : test_(test) {
    if (!memory.kind().has(trait::direct)) mapping_ = memory.map(test.now(), flags, range);
    data_ = mapping_ ? mapping_->data() : memory.address(range.offset);
  }

  Byte* data() const { return data_; }
  void end() {
    if (mapping_) mapping_->unmap(test_.later());
  }

 private:
  Case& test_;
  std::optional<Mapping> mapping_;
  Byte* data_ = nullptr;
};

// The host end of a read or write lies in SVM, USM or a mapped buffer.
// A kernel has just changed both memories, and nothing waits between the commands but a map.
SCENARIO(foreign, transfer_end, any_host_pointer, once().with(lenders())) {
  Memory& memory = allocate(paged(8_KiB) + 64_KiB);
  Memory& lender = allocate(*parameter(), memory.size());
  for (const Range range : {paged({0, 4_KiB}), Range{131, 77}, Range{paged(4100), 66_KiB}, paged({0, 4_KiB})}) {
    const Range own{range.offset / 2, range.size};
    for (const bool outward : {true, false}) {
      history() = fmt::format("A {} of {} bytes had its host end {} bytes into {}.", outward ? "read" : "write",
                              range.size, range.offset, parameter()->name);
      memory.scramble(later(), {own.offset, 77});
      lender.scramble(later(), {range.offset, 200});
      Loan loan(*this, lender, outward ? CL_MAP_WRITE : CL_MAP_READ, range);
      if (outward) {
        const char* call = check(memory.raw().read(later(), own, loan.data()));
        lender.given_by(call, memory.expected().part(own), range.offset);
      } else {
        const char* call = check(memory.raw().write(later(), own, loan.data()));
        memory.given_by(call, lender.expected().part(range), own.offset);
      }
      loan.end();
      (outward ? lender : memory).scramble(later(), {200, 100});
      (outward ? lender : memory).expect_read_gives();
    }
  }
}

// The host ends of several transfers lie inside one mapped region, and none at its start.
// A driver may know the region's staging block, and use that in place of the pointer.
SCENARIO(foreign, ends_inside_a_map, any_host_pointer, once().with(mapped_lenders())) {
  Memory& memory = allocate(paged(8_KiB) + 64_KiB);
  Memory& lender = allocate(*parameter(), 2 * memory.size());
  const std::size_t start = 256;
  for (const bool outward : {false, true}) {
    history() = fmt::format("Three {}s had their host ends inside one map.", outward ? "read" : "write");
    Loan loan(*this, lender, outward ? CL_MAP_WRITE : CL_MAP_READ, {start, lender.size() - start});
    for (const Range own : {Range{3, 77}, paged({128, 4_KiB}), Range{paged(4_KiB) + 256, 66_KiB}}) {
      const std::size_t place = 2 * own.offset + 64;
      if (outward) {
        const char* call = check(memory.raw().read(later(), own, loan.data() + place));
        lender.given_by(call, memory.expected().part(own), start + place);
      } else {
        const char* call = check(memory.raw().write(later(), own, loan.data() + place));
        memory.given_by(call, lender.expected().part({start + place, own.size}), own.offset);
      }
    }
    finish();
    loan.end();
    (outward ? lender : memory).expect_read_gives();
    memory.scramble(later(), memory.whole());
  }
}

// A fill's pattern and a new buffer's contents lie in SVM, USM or a mapped buffer.
// Both are read before the call returns.
SCENARIO(foreign, pattern_and_contents, any_host_pointer, once().with(lenders())) {
  Memory& memory = allocate();
  Memory& lender = allocate(*parameter());
  const Range range{256, 1_KiB};
  lender.scramble(later(), lender.whole());
  finish();
  Loan loan(*this, lender, CL_MAP_READ | CL_MAP_WRITE, range);
  history() =
      fmt::format("A fill's pattern and a new buffer's contents lay in {}, and were then changed.", parameter()->name);

  const char* call = check(memory.raw().fill(later(), range, loan.data(), 16));
  repeat_pattern(memory.changed_by(call, range), lender.expected().part({range.offset, 16}));
  // With an SVM pointer, clCreateBuffer has rules of its own.
  Memory* copy = nullptr;
  if (kind().has(trait::buffer_calls) && !parameter()->has(trait::svm_calls)) {
    copy = &adopt_buffer(check(cl::api::clCreateBuffer(context().get(), CL_MEM_COPY_HOST_PTR, range.size, loan.data())),
                         HostBlock(lender.expected().part(range)));
  }
  const std::span<Byte> changed = lender.changed_by("a store by the host", range);
  alter(changed, random().next());
  std::ranges::copy(changed, loan.data());
  loan.end();

  memory.expect_read_gives();
  lender.expect_read_gives();
  if (copy != nullptr) copy->expect_read_gives();
}

const Rule pointer_argument{"foreign.pointer_argument", FaultClass::data, section::usm, not_settled,
                            "Where a device shares all of the program's memory, the SVM and the USM call for a pointer "
                            "argument each take the other's allocations that the host can reach."};

// With system SVM, a USM pointer is set as an SVM argument, and the reverse.
SCENARIO(foreign, argument, pointer_argument, over(kinds_with(trait::allocated | trait::direct)).damaging_if_failed()) {
  const Kind& other = kind_named(kind().has(trait::usm_calls) ? "svm_coarse" : "usm_host");
  require_kind(kind_named("svm_system"), device());
  const auto usm = device().extensions.find("cl_intel_unified_shared_memory");
  need(kind().has(trait::usm_calls) || (usm != device().extensions.end() && usm->second >= CL_MAKE_VERSION(1, 1, 0)),
       "before version 1.1.0 of the extension, a USM argument must be USM");
  Memory& memory = allocate();
  Memory& native = allocate(other);
  Launch& launch = scrambler(*this);
  for (const std::size_t offset : {0, 640}) {
    check(native.raw().bind_pointer(launch.get(), 0, memory.address(offset)));
    memory.scramble_with(launch, later(), {offset, 1000}, offset);
    native.scramble_with(launch.with(native), later(), native.whole());
  }
  memory.expect_everywhere();
  native.expect_read_gives();
}

}  // namespace
}  // namespace svmcheck
