// The workers of one device that died outside any case, as results.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

class Deaths {
 public:
  // `name` is a case of harness/results/process_cases.hpp.
  void survived(const std::string& name) { ++tallies_[name].survived; }
  void died(const Result& death);
  // The first death under each name: flaky where other workers came through.
  std::vector<Result> results() const;

 private:
  struct Count {
    std::optional<Result> first;
    unsigned died = 0;
    unsigned survived = 0;
  };

  std::map<std::string, Count> tallies_;
};

}  // namespace svmcheck
