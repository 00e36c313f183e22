#include "reports/html/kinds.hpp"

#include "harness/memory/twins.hpp"

namespace svmcheck::html {
namespace {

// Few devices have these kinds, so they stand with the other SVM only where one does.
void add_twins(std::vector<KindGroup>& groups, const std::vector<Column>& columns, std::set<std::string>& unknown) {
  KindGroup own{"Arm SVM"};
  bool claimed = false;
  bool has_results = false;
  for (const Twin& twin : twins()) {
    const KindRow row{std::string(twin.kind.name), std::string(twin.kind.title), std::string(twin.kind.claim.key),
                      true};
    own.rows.push_back(row);
    has_results = unknown.erase(row.kind) > 0 || has_results;
    for (const Column& column : columns) claimed = claimed || column.device->claims().contains(row.claim);
  }
  if (claimed) groups.front().rows.insert(groups.front().rows.end(), own.rows.begin(), own.rows.end());
  if (!claimed && has_results) groups.insert(groups.end() - 1, own);
}

}  // namespace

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
  add_twins(groups, columns, unknown);
  const bool kindless = unknown.erase("") > 0;
  std::vector<KindRow>& last = groups.back().rows;
  for (const std::string& kind : unknown) last.push_back({kind, kind, kind});
  if (kindless) last.push_back({"", "Not tied to one kind"});
  return groups;
}

}  // namespace svmcheck::html
