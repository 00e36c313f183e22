// One result from JSON, a member at a time, so that a file's results need no tree.
#pragma once

#include "harness/results/json.hpp"

namespace svmcheck {

// Both functions throw InputError, for a mistyped key and for a missing one.
class ResultReader {
 public:
  explicit ResultReader(Result& result) : result_(result) {}

  void add(std::string_view key, const Json& value);
  void finish();

 private:
  Result& result_;
  unsigned seen_ = 0;  // A bit for each key that must be there.
};

double to_microseconds(double seconds);

}  // namespace svmcheck
