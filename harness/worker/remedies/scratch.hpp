// Device memory for the commands that a change adds. Each queue has its own, so that no two queues race for it.
#pragma once

#include <map>

#include "harness/worker/remedies/moves.hpp"
#include "harness/worker/remedies/tap.hpp"

namespace svmcheck::remedies {

class Scratch {
 public:
  static constexpr std::size_t largest = std::size_t{8} << 20;

  // All of it lives until that tap tidies up.
  explicit Scratch(Tap& owner) : owner_(owner) {}

  // Empty where so much cannot be had.
  std::optional<Place> of(cl_command_queue queue, Calls calls, std::size_t size);
  // A later queue may get the handle of one that is released.
  void see(const cl::Call& call);

 private:
  struct Block {
    Place place;
    std::size_t size = 0;
  };

  std::optional<Place> allocate(cl_command_queue queue, Calls calls, std::size_t size);

  Tap& owner_;
  std::map<cl_command_queue, std::map<Calls, Block>> blocks_;
};

}  // namespace svmcheck::remedies
