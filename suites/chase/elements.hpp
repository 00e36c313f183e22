// The classic pointer-chasing program: each element points at another element's value, and into other allocations;
// the kernel stores the sum of both.
#pragma once

#include "suites/chase/graph.hpp"

namespace svmcheck {

// The `external` pointers go into `outside_count` allocations that are no kernel arguments, and are declared.
inline void sum_elements(Case& test, std::size_t count, std::size_t outside_count,
                         Launch& (Launch::*declare)(const std::vector<Memory*>&)) {
  // Small whole numbers, whose sums are exact.
  const auto some_value = [&] { return static_cast<float>(test.random().below(100000)); };
  std::vector<std::vector<float>> values(outside_count, std::vector<float>(count / outside_count + 1));
  std::vector<Memory*> outside;
  for (std::vector<float>& part : values) {
    for (float& value : part) value = some_value();
    outside.push_back(&test.allocate_holding(test.kind(), HostBlock(bytes_of(part))));
  }
  Memory& memory = test.allocate(count * sizeof(layout::Element));
  std::vector<layout::Element> elements(count);
  std::vector<float> sums(count);
  for (layout::Element& element : elements) element = {nullptr, nullptr, some_value(), -1};
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t inside = test.random().below(count);
    const std::size_t place = test.random().below(values[0].size());
    elements[i].internal = memory.address<float>(inside * sizeof(layout::Element) + offsetof(layout::Element, value));
    elements[i].external = outside[i % outside_count]->address<float>() + place;
    sums[i] = elements[inside].value + values[i % outside_count][place];
  }
  expect_records(memory, "", elements);
  memory.host_stores(memory.whole());

  Launch& launch = test.kernel("pointers.cl", "sum_elements").with(PointerInto{memory}, count);
  const char* call = (launch.*declare)(outside).run(test.later(), count);

  for (std::size_t i = 0; i < count; ++i) elements[i].sum = sums[i];
  expect_records(memory, call, elements);
  memory.expect_host_sees();
}

}  // namespace svmcheck
