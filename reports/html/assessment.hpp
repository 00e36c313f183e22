// One device's results as plain verdicts: for each memory kind, and on SVM as a whole.
#pragma once

#include <span>

#include "reports/html/kinds.hpp"
#include "reports/html/outcome.hpp"

namespace svmcheck::html {

struct PlainVerdict {
  std::string_view symbol;
  std::string_view tone;
  std::string_view words;
  std::string reason;     // A few words, with the counts.
  std::string breakdown;  // Every count; empty where there is no case to look at.
  bool has_failures = false;
};

class Assessment {
 public:
  explicit Assessment(const Column& column);

  PlainVerdict of_kinds(std::span<const KindRow> rows) const;
  // The answer to "can I use SVM?", where `rows` are the SVM kinds.
  PlainVerdict of_svm(std::span<const KindRow> rows) const;
  const Outcomes& all() const { return all_; }

 private:
  bool disclaims(const KindRow& row) const;
  Outcomes outcomes_of(const KindRow& row) const;
  // Whether the device may offer it, and no case shows how well.
  bool is_untested(const KindRow& row) const;

  const Column& column_;
  std::map<std::string, Outcomes> by_kind_;
  Outcomes kindless_svm_;
  Outcomes all_;
};

}  // namespace svmcheck::html
