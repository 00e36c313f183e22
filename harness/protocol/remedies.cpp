#include "harness/protocol/remedies.hpp"

#include <algorithm>
#include <array>

namespace svmcheck::protocol {
namespace {

constexpr auto change_names = std::to_array<std::string_view>(
    {"finish_after", "finish_before", "non_blocking", "in_order", "indirect_access", "fresh_kernels", "keep_objects",
     "padding", "plain_flags", "interpose", "twice", "relay_writes", "relay_reads", "relay_copies", "relay_fills",
     "no_migration", "pieces", "waits_apart"});

}  // namespace

std::string Remedy::treatment() const {
  return std::string(change_names.at(static_cast<std::size_t>(change))) + " " + call;
}

std::optional<Remedy> Remedy::parse(std::string_view treatment) {
  const std::size_t space = treatment.find(' ');
  const auto* const name = std::ranges::find(change_names, treatment.substr(0, space));
  if (space == std::string_view::npos || name == change_names.end()) return std::nullopt;
  return Remedy{static_cast<Change>(name - change_names.begin()), std::string(treatment.substr(space + 1))};
}

}  // namespace svmcheck::protocol
