// The memory kinds as the summary names and groups them.
#pragma once

#include "reports/html/columns.hpp"

namespace svmcheck::html {

struct KindRow {
  std::string kind;  // As in Result::kind.
  std::string title;
  std::string claim;  // The capability that offers it; empty where there is none to ask.
  bool rare = false;  // Results that say nothing of the claim are taken to lack it.
};

struct KindGroup {
  std::string title;  // Empty for rows that stand by themselves.
  std::vector<KindRow> rows;
};

// Core SVM first. Kinds that this svmcheck does not know, and the cases of no kind, come last.
std::vector<KindGroup> kind_groups(const std::vector<Column>& columns);

// The kind in a URL, where an empty value would mean every kind.
inline std::string_view kind_key(std::string_view kind) { return kind.empty() ? "-" : kind; }

}  // namespace svmcheck::html
