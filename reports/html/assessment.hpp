// One device's results as plain verdicts: for each memory kind, and on SVM as a whole.
#pragma once

#include <span>

#include "reports/html/kinds.hpp"

namespace svmcheck::html {

// Its words and reasons are HTML, in which each number opens the cases that it counts.
struct PlainVerdict {
  std::string_view symbol;
  std::string_view tone;
  std::string words;
  std::vector<std::string> reasons;
  const Cause* worst_cause = nullptr;  // Of a valid program.
};

// Whether a case of no memory kind can touch a program that uses SVM.
bool can_touch_svm(const Run& run, const Result& result);

class Assessment {
 public:
  // `place` is the column's, for links.
  Assessment(const Column& column, std::size_t place);

  PlainVerdict of_kinds(std::span<const KindRow> rows) const;
  // The answer to "can I use SVM?", where `rows` are the SVM kinds.
  PlainVerdict of_svm(std::span<const KindRow> rows) const;
  const Outcomes& all() const { return all_; }

 private:
  // Some of the device's cases, and the filters of the page that leave just those.
  struct Share {
    Outcomes valid;
    Outcomes invalid;
    std::string filters;

    void add(const Reading& reading) { (reading.valid_program ? valid : invalid).add(reading); }
    void add(const Share& more, std::string_view kind);
    std::size_t not_run() const { return valid.of(Outcome::not_run) + invalid.of(Outcome::not_run); }
    // "15 of 654 fail", or "654 pass", and what else there is to count.
    std::vector<std::string> counts() const;
    PlainVerdict verdict(Outcome look, std::string_view words, std::string_view remark = "") const;
  };

  bool disclaims(const KindRow& row) const;
  Share share_of(std::span<const KindRow> rows, bool offered_only) const;
  // Whether the device may offer it, and no valid program shows how well.
  bool is_untested(const KindRow& row) const;

  const Column& column_;
  std::size_t place_;
  std::map<std::string, Share> by_kind_;
  Share kindless_svm_;
  Outcomes all_;
};

}  // namespace svmcheck::html
