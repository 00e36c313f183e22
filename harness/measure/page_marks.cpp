#include "harness/measure/page_marks.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t mark_stride = 4_KiB;
constexpr Byte mark_key = 3;

// As the kernel `scramble` does it.
Byte next_mark(Byte mark) { return mark * 5 + mark_key; }

}  // namespace

PageMarks::PageMarks(Case& test, Memory& memory)
    : test_(test), memory_(memory), kernel_(scrambler(test)), seen_(memory.size() / mark_stride) {
  kernel_.with(memory, mark_key, 0U, memory.size(), mark_stride, seen_.size());
}

void PageMarks::change_by_kernel() {
  change_expected(kernel_.run(test_.later(), seen_.size()));
  test_.finish();
}

void PageMarks::change_by_host(Byte* data) {
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    seen_[i] = data[i * mark_stride];
    data[i * mark_stride] = next_mark(seen_[i]);
  }
}

void PageMarks::expect_host_saw(const char* call) {
  std::vector<Byte> expected(seen_.size());
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = memory_.expected()[i * mark_stride];
  expect_bytes(seen_, expected, {call, "the host saw", 0, mark_stride});
  change_expected("a store by the host");
}

void PageMarks::change_expected(const char* call) {
  const std::span<Byte> expected = memory_.changed_by(call, memory_.whole());
  for (std::size_t i = 0; i < seen_.size(); ++i) expected[i * mark_stride] = next_mark(expected[i * mark_stride]);
}

}  // namespace svmcheck
