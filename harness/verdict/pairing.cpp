#include "harness/verdict/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

using Traits = std::vector<std::string Device::*>;

class Matcher {
 public:
  Matcher(const Baseline& baseline, const std::vector<Device>& devices) : taken_(baseline.devices.size()) {
    for (const BaselineDevice& device : baseline.devices) old_.push_back(&device.identity);
    for (const Device& device : devices) new_.push_back(&device);
    pairing_.old_of_new.resize(new_.size());
  }

  void pair_as_told(const std::string& pair) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("--pair {}: write OLD=NEW, two selectors", pair));
    const auto one = [&](const std::string& selector, const std::vector<const Device*>& among, const char* side) {
      const std::vector<std::size_t> picked = select_devices(selector, among);
      if (picked.size() == 1) return picked[0];
      throw InputError(fmt::format("--pair {}: '{}' picks {} of the {} devices, and must pick one", pair, selector,
                                   picked.size(), side));
    };
    const std::size_t old_index = one(pair.substr(0, equals), old_, "old");
    const std::size_t new_index = one(pair.substr(equals + 1), new_, "new");
    if (taken_[old_index] || pairing_.old_of_new[new_index]) {
      throw InputError(fmt::format("--pair {}: one of these devices is paired already", pair));
    }
    join(old_index, new_index);
  }

  // Pairs the devices that agree in `traits`, where it is clear, or does not matter, which goes with which.
  void pair_by(const Traits& traits) {
    for (const auto& [key, group] : groups(traits)) {
      if (!is_clear(group)) continue;
      for (std::size_t i = 0; i < std::min(group.old_ones.size(), group.new_ones.size()); ++i) {
        join(group.old_ones[i], group.new_ones[i]);
      }
    }
  }

  Pairing finish(const Traits& loosest) {
    for (const auto& [key, group] : groups(loosest)) {
      if (group.new_ones.empty())
        pairing_.missing.insert(pairing_.missing.end(), group.old_ones.begin(), group.old_ones.end());
      if (group.old_ones.empty() || group.new_ones.empty()) continue;
      std::string message = "it is ambiguous which device is which:";
      for (const std::size_t i : group.old_ones) message += fmt::format("\n  old index:{}  {}", i, old_[i]->title());
      for (const std::size_t i : group.new_ones) message += fmt::format("\n  new index:{}  {}", i, new_[i]->title());
      pairing_.ambiguous.push_back(fmt::format("{}\n  Settle it with --pair, as in --pair index:{}=index:{}", message,
                                               group.old_ones[0], group.new_ones[0]));
      pairing_.undecided.insert(group.new_ones.begin(), group.new_ones.end());
    }
    return std::move(pairing_);
  }

 private:
  struct Group {
    std::vector<std::size_t> old_ones;
    std::vector<std::size_t> new_ones;
  };

  static std::string key_of(const Device& device, const Traits& traits) {
    std::string key;
    for (const auto trait : traits) key += lower_case(trimmed(device.*trait)) + '\n';
    return key;
  }

  std::map<std::string, Group> groups(const Traits& traits) const {
    std::map<std::string, Group> found;
    for (std::size_t i = 0; i < old_.size(); ++i) {
      if (!taken_[i]) found[key_of(*old_[i], traits)].old_ones.push_back(i);
    }
    for (std::size_t i = 0; i < new_.size(); ++i) {
      if (!pairing_.old_of_new[i]) found[key_of(*new_[i], traits)].new_ones.push_back(i);
    }
    return found;
  }

  // Twins, such as two cards of one model under one driver, can only be told apart by their order.
  bool is_clear(const Group& group) const {
    const auto twins = [](const std::vector<std::size_t>& indices, const std::vector<const Device*>& devices) {
      const Traits all{&Device::type, &Device::platform, &Device::name, &Device::driver_version};
      return std::all_of(indices.begin(), indices.end(), [&](std::size_t i) {
        return key_of(*devices[i], all) == key_of(*devices[indices.front()], all);
      });
    };
    return twins(group.old_ones, old_) && twins(group.new_ones, new_);
  }

  void join(std::size_t old_index, std::size_t new_index) {
    taken_[old_index] = true;
    pairing_.old_of_new[new_index] = old_index;
  }

  std::vector<const Device*> old_;
  std::vector<const Device*> new_;
  std::vector<bool> taken_;
  Pairing pairing_;
};

}  // namespace

const BaselineDevice* Pairing::partner(const Baseline& baseline, std::size_t new_index) const {
  const std::optional<std::size_t>& old_index = old_of_new.at(new_index);
  return old_index ? &baseline.devices.at(*old_index) : nullptr;
}

Pairing pair_devices(const Baseline& baseline, const std::vector<Device>& devices,
                     const std::vector<std::string>& pairs) {
  Matcher matcher(baseline, devices);
  for (const std::string& pair : pairs) matcher.pair_as_told(pair);
  matcher.pair_by({&Device::type, &Device::platform, &Device::name, &Device::driver_version});
  matcher.pair_by({&Device::type, &Device::platform, &Device::name});
  matcher.pair_by({&Device::type, &Device::vendor, &Device::name});
  matcher.pair_by({&Device::type, &Device::platform, &Device::driver_version});
  matcher.pair_by({&Device::type, &Device::platform});
  matcher.pair_by({&Device::type, &Device::vendor});
  return matcher.finish({&Device::type, &Device::vendor});
}

}  // namespace svmcheck
