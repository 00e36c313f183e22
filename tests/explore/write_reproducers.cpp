// write_reproducers SEED COUNT: writes the C file of each of a seed's first sequences, as N.c, with no driver.
#include <fstream>

#include "harness/explore/generator.hpp"
#include "harness/explore/reproducer.hpp"

int main(int count, char** words) {
  using namespace svmcheck::explore;
  if (count != 3) return 2;
  for (Number index = 0; index < std::stoull(words[2]); ++index) {
    std::ofstream file(std::to_string(index) + ".c");
    if (!(file << reproducer(generate({.base_alignment = 128}, std::stoull(words[1]), index), {}, {}) << std::flush))
      return 1;
  }
  return 0;
}
