// Structures that hold pointers, shared by host and device.
#include <numeric>

#include "suites/chase/addresses.hpp"
#include "suites/chase/elements.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const auto with_pointers = over(kinds_with(trait::pointers));

const Rule follows_host_pointers{"chase.device_follows_host_pointers", FaultClass::data, section::svm, "2.0",
                                 "A pointer that the host stores in shared memory leads a kernel to the same place, in "
                                 "the same allocation or another."};
const Rule follows_device_pointers{
    "chase.host_follows_device_pointers", FaultClass::data, section::svm, "2.0",
    "A pointer that a kernel stores in shared memory is the address that the host has for that place."};
const Rule changed_in_turn{"chase.changed_in_turn", FaultClass::data, section::svm, "2.0",
                           "Host and device may relink a structure in turn, and each finds the other's latest links."};

// A kernel follows the pointers in an array of structs that the host built.
SCENARIO(chase, elements, follows_host_pointers,
         with_pointers.with(Parameters<std::size_t>{
             {"16", 16}, {"1000", 1000}, {"past_1mib", 1200000 / sizeof(layout::Element)}})) {
  sum_elements(*this, parameter(), 1, &Launch::reach);
}

std::vector<std::size_t> shuffled(Case& test, std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = count; i > 1; --i) std::swap(order[i - 1], order[test.random().below(i)]);
  return order;
}

// Links the nodes in this order, and returns the first.
std::size_t link_list(Graph& graph, const std::vector<std::size_t>& order, bool ring = false) {
  for (std::size_t i = 0; i < order.size(); ++i)
    graph.link(order[i], i + 1 < order.size() ? order[i + 1] : ring ? order[0] : Graph::none);
  return order[0];
}

struct Spread {
  std::size_t nodes;
  std::size_t per_allocation;
};

const Parameters<Spread> spreads{{"one_allocation", {1000, 1000}}, {"many_allocations", {300, 7}}};

Parameters<Spread> spreads_and_thousands() {
  Parameters<Spread> all = spreads;
  all.push_back({"one_node", {1, 1}});
  all.push_back({"thousands_of_allocations", {2100, 1}, any::allocated_svm | any::device_usm});
  return all;
}

// A kernel walks a linked list that the host built, in one allocation or in many declared as exec info.
SCENARIO(chase, list, follows_host_pointers, with_pointers.with(spreads_and_thousands())) {
  // A device with memory of its own may spend a large page on each allocation, however small.
  const cl_ulong allocations = parameter().nodes / parameter().per_allocation;
  need(device().unified_memory || allocations * 2_MiB <= device().global_memory / 4,
       "so many allocations could fill the device");
  Graph graph(*this, parameter().nodes, parameter().per_allocation);
  const std::size_t head = link_list(graph, shuffled(*this, graph.size()));
  graph.store();

  graph.expect_device_walks({{head, 0, 100000}});

  graph.expect_host_sees();
}

// A kernel walks a circular linked list.
SCENARIO(chase, ring, follows_host_pointers, with_pointers.with(spreads)) {
  Graph graph(*this, parameter().nodes, parameter().per_allocation);
  const std::size_t head = link_list(graph, shuffled(*this, graph.size()), true);
  graph.store();

  graph.expect_device_walks({{head, 0, static_cast<cl_uint>(graph.size() * 5 / 2)}});

  graph.expect_host_sees();
}

std::vector<Graph::Route> random_routes(Case& test, const std::vector<std::size_t>& starts, cl_uint limit) {
  std::vector<Graph::Route> routes;
  routes.reserve(starts.size());
  for (const std::size_t start : starts) routes.push_back({start, static_cast<cl_uint>(test.random().next()), limit});
  return routes;
}

// A kernel descends a binary tree of pointers.
SCENARIO(chase, tree, follows_host_pointers, with_pointers.with(spreads)) {
  Graph graph(*this, parameter().nodes, parameter().per_allocation);
  const std::vector<std::size_t> place = shuffled(*this, graph.size());
  const auto child = [&](std::size_t i) { return i < place.size() ? place[i] : Graph::none; };
  for (std::size_t i = 0; i < place.size(); ++i) graph.link(place[i], child(2 * i + 1), child(2 * i + 2));
  graph.store();

  graph.expect_device_walks(random_routes(*this, std::vector(500, place[0]), 64));
}

// A kernel walks the linked lists in the buckets of a hash table.
// Some buckets stay empty, so their walks start at NULL.
SCENARIO(chase, hash_chains, follows_host_pointers, with_pointers.with(spreads)) {
  Graph graph(*this, parameter().nodes, parameter().per_allocation);
  std::vector<Graph::Route> buckets(128, {Graph::none, 0, 10000});
  for (std::size_t node = 0; node < graph.size(); ++node)
    graph.link(node, std::exchange(buckets[random().below(100)].start, node));
  graph.store();

  graph.expect_device_walks(buckets);
}

// A kernel follows random routes through a graph of pointers.
// With cycles, loops on a single node, and nodes that many lead to.
SCENARIO(chase, graph, follows_host_pointers, with_pointers.with(spreads)) {
  Graph graph(*this, parameter().nodes, parameter().per_allocation);
  for (std::size_t node = 0; node < graph.size(); ++node)
    graph.link(node, random().below(graph.size()), node % 9 == 0 ? node : random().below(graph.size()));
  graph.store();

  graph.expect_device_walks(random_routes(*this, shuffled(*this, 200), 100));
}

// A kernel builds a linked list and a tree, and the host follows their pointers.
SCENARIO(chase, built_on_device, follows_device_pointers, with_pointers) {
  constexpr std::size_t stride = 37;
  Graph graph(*this, 1000, 1000);

  kernel("pointers.cl", "link_nodes")
      .with(PointerInto{*graph.allocations()[0]}, graph.size(), stride)
      .run(later(), graph.size());

  for (std::size_t i = 0; i < graph.size(); ++i)
    graph.link(i, (i + stride) % graph.size(), 2 * i + 1 < graph.size() ? 2 * i + 1 : Graph::none);
  graph.expect_host_sees();
  graph.expect_device_walks({{0, 0, 1000}, {0, ~0U, 1000}});
}

// Host and kernel take turns to relink and reverse a linked list.
SCENARIO(chase, changed_in_turn, changed_in_turn,
         with_pointers.with(Parameters<Spread>{spreads[0], {"many_allocations", {60, 7}}})) {
  Graph graph(*this, parameter().nodes, parameter().per_allocation);
  std::vector<std::size_t> order = shuffled(*this, graph.size());
  for (int round = 0; round < 3; ++round) {
    std::rotate(order.begin(), order.begin() + 1 + random().below(order.size() - 1), order.end());
    Memory& list = graph.walks_for({{link_list(graph, order), 0, 100000}});
    graph.store();

    const char* call =
        kernel("pointers.cl", "reverse_list").with(PointerInto{list}).reach(graph.allocations()).run(later(), 1);

    std::reverse(order.begin(), order.end());
    std::vector<layout::Walk> walks = records_in<layout::Walk>(list);
    walks[0].start = graph.address(link_list(graph, order));
    expect_records(list, call, walks);
    list.expect_host_sees();
    graph.expect_host_sees();
  }
  graph.expect_device_walks({{order[0], 0, 100000}});
}

const Rule equal_addresses{"chase.equal_addresses", FaultClass::data, section::svm, "2.0",
                           "A kernel's pointer argument has the value that the host passed."};

// A pointer has the same address in a kernel as on the host.
SCENARIO(chase, equal_addresses, equal_addresses, with_pointers) {
  Memory& memory = allocate();
  for (const std::size_t offset : {std::size_t{0}, std::size_t{1}, usual_size - 1}) {
    expect_argument_address(*this, address_noter(*this).with(PointerInto{memory, offset}), memory.address(offset));
  }
}

// A NULL pointer argument reaches the kernel as NULL.
SCENARIO(chase, null_argument, equal_addresses, over(any::coarse_svm | any::device_usm | any::addressed_buffer)) {
  const Memory& memory = allocate();
  Launch& noter = address_noter(*this).with(PointerInto{memory});
  const cl::Outcome set = memory.raw().bind_pointer(noter.get(), 0, nullptr);
  // The extensions allow NULL outright; for SVM that is the question of open.null_svm_argument.
  need(set.ok() || !kind().has(trait::svm_calls), "the driver takes no NULL as an SVM argument");
  check(set);
  expect_argument_address(*this, noter, nullptr);
}

const Rule equal_layout{
    "chase.equal_layout", FaultClass::data, section::alignment, "2.0",
    "Pointers have one size on host and device, so a struct of naturally aligned members has one layout."};

// A struct with pointers has the same size and layout on host and device.
SCENARIO(chase, equal_layout, equal_layout, with_pointers) {
  constexpr std::size_t count = 10;
  expect_value(device().address_bits, 8 * sizeof(void*), FaultClass::query, "clGetDeviceInfo",
               "CL_DEVICE_ADDRESS_BITS");
  Memory& memory = allocate(2 * count * sizeof(layout::Mixed));
  std::vector<layout::Mixed> records = records_in<layout::Mixed>(memory);
  for (std::size_t i = 0; i < count; ++i) {
    records[i].first = memory.address(i);
    records[i].second = nullptr;
    records[i].real = static_cast<float>(i) + 0.5F;
  }
  expect_records(memory, "", records);
  memory.host_stores(memory.whole());

  const char* call = kernel("pointers.cl", "copy_members").with(PointerInto{memory}, count).run(later(), count);

  // A store may change the padding, so members are compared and not bytes.
  check(memory.raw().read(now(), memory.whole(), records.data()));
  const auto members = [](const layout::Mixed& m) {
    return std::tuple(m.tag, m.half_word, m.word, m.bytes[0], m.bytes[1], m.bytes[2], m.real);
  };
  for (std::size_t i = 0; i < count; ++i) {
    const layout::Mixed& copy = records[count + i];
    expect_true(members(copy) == members(records[i]) && copy.first == nullptr && copy.second == memory.address(i),
                FaultClass::data, call,
                "Record " + std::to_string(i) + ", which a kernel copied member by member, differs from its source.");
  }
}

}  // namespace
}  // namespace svmcheck
