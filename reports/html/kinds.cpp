#include "reports/html/kinds.hpp"

#include "harness/memory/kind.hpp"

namespace svmcheck::html {

std::vector<KindGroup> kind_groups(const std::vector<Column>& columns) {
  // In the order of Family.
  std::vector<KindGroup> groups{{""}, {"Host pointers"}, {"Buffers"}, {"Intel USM"}, {""}};
  std::set<std::string> unknown;
  for (const Column& column : columns) {
    for (const Result& result : column.device->results) unknown.insert(result.kind);
  }
  for (const Kind* kind : all_kinds()) {
    const KindRow row{std::string(kind->name), std::string(kind->title), std::string(kind->claim.key)};
    groups.at(static_cast<std::size_t>(kind->family())).rows.push_back(row);
    unknown.erase(row.kind);
  }
  const bool kindless = unknown.erase("") > 0;
  std::vector<KindRow>& last = groups.back().rows;
  for (const std::string& kind : unknown) last.push_back({kind, kind, kind});
  if (kindless) last.push_back({"", "Not tied to one kind"});
  return groups;
}

}  // namespace svmcheck::html
