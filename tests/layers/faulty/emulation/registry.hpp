// What the layer remembers about a driver's objects, safe to use from any thread.
#pragma once

#include <map>
#include <mutex>
#include <utility>

namespace faulty {

// A key that was never set has a default value.
template <class Value>
class Registry {
 public:
  // Runs `action` on the value, under the lock.
  template <class Action>
  auto with(const void* key, const Action& action) {
    const std::lock_guard lock(state_.mutex);
    return action(state_.values[key]);
  }

  void set(const void* key, Value value) {
    with(key, [&](Value& stored) { stored = std::move(value); });
  }

  Value get(const void* key) const {
    const std::lock_guard lock(state_.mutex);
    const auto found = state_.values.find(key);
    return found == state_.values.end() ? Value{} : found->second;
  }

  Value take(const void* key) {
    const std::lock_guard lock(state_.mutex);
    auto node = state_.values.extract(key);
    return node.empty() ? Value{} : std::move(node.mapped());
  }

 private:
  struct State {
    std::mutex mutex;
    std::map<const void*, Value> values;
  };
  State& state_ = *new State;  // Never freed: a driver's threads may call in while the process exits.
};

}  // namespace faulty
