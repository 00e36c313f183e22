// Chance that is the same on every machine, which the standard library's distributions are not. C++ leaves the order
// of a call's arguments and of most operands open, so no expression may roll twice, outside braces or conditions.
#pragma once

#include <algorithm>
#include <random>

#include "harness/explore/sequence.hpp"

namespace svmcheck::explore {

class Dice {
 public:
  Dice(Number seed, Number index) : engine_(std::mt19937_64(seed)() + index) {}

  Number below(Number bound) { return engine_() % bound; }
  Number from(Number least, Number most) { return least + below(most - least + 1); }
  bool percent(Number chance) { return below(100) < chance; }

  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class Enum>
  Enum among(Enum first, Enum last) {
    return static_cast<Enum>(from(static_cast<Number>(first), static_cast<Number>(last)));
  }

  // From 0 to `most`, leaning toward both ends and toward multiples of the sizes that drivers split work by.
  Number edgy(Number most) {
    const Number way = below(10);
    if (way == 0) return below(most + 1);
    if (way == 1) return std::min(most, below(18));
    if (way == 2) return most - std::min(most, below(18));
    Number unit = one_of<Number>({4, 16, 64, 128, 256, 1024, 4096, 4096, 65536, 65536, 1 << 20});
    while (unit > most && unit > 1) unit = (unit + 3) / 4;
    const Number near = unit * (percent(40) ? 1 : below(most / unit + 1));
    const Number beside = near + one_of<Number>({4, 4, 4, 4, 3, 5, 2, 6, 0, 7, 8});
    return std::min(most, std::max<Number>(beside, 4) - 4);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace svmcheck::explore
