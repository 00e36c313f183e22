// Linked nodes in one allocation or in many, and walks through them.
#pragma once

#include "harness/testing/scenario.hpp"
#include "kernels/layouts.h"

namespace svmcheck {

class Graph {
 public:
  static constexpr std::size_t none = SIZE_MAX;

  struct Route {
    std::size_t start;
    cl_uint turns;  // Walk::route.
    cl_uint limit;
  };

  // Nodes with random values and no links, of the case's kind.
  Graph(Case& test, std::size_t nodes, std::size_t nodes_per_allocation);

  std::size_t size() const { return size_; }
  const std::vector<Memory*>& allocations() const { return allocations_; }
  layout::Node* address(std::size_t node) const;

  // These change the expected bytes only; store() or a kernel must follow.
  void link(std::size_t node, std::size_t next, std::size_t other = none);
  void store();

  // A kernel makes the walks, and each must find what the expected links lead to. A single walk also counts visits.
  void expect_device_walks(const std::vector<Route>& routes);
  void expect_host_sees();
  // Memory that holds these walks, for a kernel's argument.
  Memory& walks_for(const std::vector<Route>& routes);

 private:
  layout::Node& expected(std::size_t node) const;
  std::size_t index_of(const layout::Node* address) const;

  Case& test_;
  std::size_t size_;
  std::size_t per_allocation_;
  std::vector<Memory*> allocations_;
  std::map<const layout::Node*, std::size_t> firsts_;
};

// The expected bytes of `memory` as records, and the way back: what `call` is to leave there.
template <class T>
std::vector<T> records_in(const Memory& memory) {
  std::vector<T> records(memory.size() / sizeof(T));
  std::memcpy(records.data(), memory.expected().data(), records.size() * sizeof(T));
  return records;
}

template <class T>
void expect_records(Memory& memory, const char* call, const std::vector<T>& records) {
  std::memcpy(memory.changed_by(call, memory.whole()).data(), records.data(), records.size() * sizeof(T));
}

}  // namespace svmcheck
