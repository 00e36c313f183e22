#include "suites/chase/graph.hpp"

namespace svmcheck {

Graph::Graph(Case& test, std::size_t nodes, std::size_t nodes_per_allocation)
    : test_(test), size_(nodes), per_allocation_(nodes_per_allocation) {
  for (std::size_t first = 0; first < nodes; first += per_allocation_) {
    std::vector<layout::Node> part(std::min(per_allocation_, nodes - first));
    for (layout::Node& node : part) node.value = test.random().next();
    allocations_.push_back(&test.allocate_holding(test.kind(), HostBlock(bytes_of(part))));
    firsts_[address(first)] = first;
  }
}

layout::Node* Graph::address(std::size_t node) const {
  return node == none ? nullptr
                      : allocations_[node / per_allocation_]->address<layout::Node>() + node % per_allocation_;
}

// A host block ends on a page, so one that is a whole number of nodes is aligned for them.
layout::Node& Graph::expected(std::size_t node) const {
  return reinterpret_cast<layout::Node*>(
      allocations_[node / per_allocation_]->expected().data())[node % per_allocation_];
}

std::size_t Graph::index_of(const layout::Node* address) const {
  if (address == nullptr) return none;
  const auto& [first_address, first] = *std::prev(firsts_.upper_bound(address));
  return first + (address - first_address);
}

void Graph::link(std::size_t node, std::size_t next, std::size_t other) {
  expected(node).next = address(next);
  expected(node).other = address(other);
}

void Graph::store() {
  for (Memory* memory : allocations_) memory->host_stores(memory->whole());
}

Memory& Graph::walks_for(const std::vector<Route>& routes) {
  std::vector<layout::Walk> walks;
  walks.reserve(routes.size());
  for (const Route& route : routes)
    walks.push_back({address(route.start), address(0), route.turns, route.limit, ~0U, ~0U});
  return test_.allocate_holding(test_.kind(), HostBlock(bytes_of(walks)));
}

void Graph::expect_device_walks(const std::vector<Route>& routes) {
  Memory& memory = walks_for(routes);
  const bool mark = routes.size() == 1;
  const char* call = test_.kernel("pointers.cl", "walk")
                         .with(PointerInto{memory}, routes.size(), mark ? 1U : 0U)
                         .reach(allocations_)
                         .run(test_.later(), routes.size());

  std::vector<layout::Walk> walks = records_in<layout::Walk>(memory);
  for (layout::Walk& walk : walks) {
    walk = {walk.start, nullptr, walk.route, walk.limit, 0, 0};
    for (layout::Node* at = walk.start; at != nullptr && walk.steps < walk.limit; ++walk.steps) {
      layout::Node& node = expected(index_of(at));
      walk.digest = walk.digest * 31 + node.value;
      node.visits += mark ? 1 : 0;
      walk.last = at;
      at = (walk.route >> (walk.steps & 31) & 1) != 0 ? node.other : node.next;
    }
  }
  expect_records(memory, call, walks);
  memory.expect_host_sees();
}

void Graph::expect_host_sees() {
  for (Memory* memory : allocations_) {
    memory->changed_by("clEnqueueNDRangeKernel", {});
    memory->expect_host_sees();
  }
}

}  // namespace svmcheck
