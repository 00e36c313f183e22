// Chooses the sequences of a search, leaning toward histories that it has not had.
#pragma once

#include "harness/explore/coverage.hpp"
#include "harness/explore/features.hpp"

namespace svmcheck::explore {

// The same features and seed give the same sequences on every machine, however they end.
class Steering {
 public:
  Steering(Features features, Number seed) : features_(std::move(features)), seed_(seed) {}

  struct Choice {
    Sequence sequence;
    Combinations combinations;
  };
  Choice next();

 private:
  Features features_;
  Number seed_;
  Number index_ = 0;
  Coverage chosen_;
};

}  // namespace svmcheck::explore
