#include "suites/exec_info/indirect.hpp"

namespace svmcheck {
namespace {

std::array<std::size_t, 3> places_in(const Memory& target) { return {0, target.size() / 2, target.size() - 1}; }

}  // namespace

Indirect::Indirect(Case& test, const Kind& table_kind, std::vector<Memory*> targets, Access access)
    : test_(test),
      access_(access),
      targets_(std::move(targets)),
      table_(&test.allocate_holding(table_kind, HostBlock(bytes_of(fresh_slots())))) {}

std::vector<layout::Slot> Indirect::fresh_slots() const {
  std::vector<layout::Slot> slots;
  for (const Memory* target : targets_) {
    for (const std::size_t place : places_in(*target)) {
      slots.push_back({target->address(place), ~0U,
                       access_ == Access::change ? static_cast<cl_uint>(test_.random().below(256) | 1) : 0});
    }
  }
  slots.push_back({nullptr, ~0U, 0});
  return slots;
}

void Indirect::point_at(std::vector<Memory*> targets) {
  targets_ = std::move(targets);
  std::vector<layout::Slot> slots = fresh_slots();
  slots.resize(table_->size() / sizeof(layout::Slot));
  expect_records(*table_, "", slots);
  table_->host_stores(table_->whole());
}

Launch& Indirect::aim(Launch& launch) const { return launch.with(*table_, table_->size() / sizeof(layout::Slot)); }

void Indirect::run(Launch& launch, cl::On on) {
  std::vector<layout::Slot> slots = records_in<layout::Slot>(*table_);
  const char* call = launch.run(on, slots.size());
  auto slot = slots.begin();
  for (Memory* target : targets_) {
    const std::span<Byte> expected = target->changed_by(call, target->whole());
    for (const std::size_t place : places_in(*target)) {
      slot->seen = expected[place];
      if (slot->key != 0) expected[place] = expected[place] * 5 + slot->key;
      ++slot;
    }
  }
  for (; slot != slots.end(); ++slot) slot->seen = 256;
  expect_records(*table_, call, slots);
}

void Indirect::expect_right(cl_command_queue queue) {
  table_->expect_host_sees(queue);
  for (Memory* target : targets_) target->expect_host_sees(queue);
}

std::vector<Memory*> allocate_several(Case& test, const Kind& kind, std::size_t count, std::size_t size) {
  std::vector<Memory*> memories;
  while (memories.size() < count) memories.push_back(&test.allocate(kind, size));
  return memories;
}

}  // namespace svmcheck
