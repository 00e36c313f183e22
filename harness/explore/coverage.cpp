#include "harness/explore/coverage.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "harness/explore/model.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::explore {
namespace {

// What one step does to one allocation.
struct Use {
  std::string way;
  std::string alias;
  Extent extent;
  bool reads = false;
  bool writes = false;

  std::string text() const { return way + " of " + alias; }
};

class Tally {
 public:
  explicit Tally(Number threads) : model_({}, threads) {}

  Combinations of(const Sequence& sequence) {
    for (const Step& step : sequence.steps) {
      for (const Use& use : uses_of(step)) count_use(step, use);
      if (step.op == Op::finish) count_finish();
      count_kernel(step);
      model_.apply(step);
      count_command(step);
    }
    return std::move(found_);
  }

 private:
  const Object* find(Id id) const { return model_.objects().contains(id) ? &model_.objects().at(id) : nullptr; }

  template <class... Parts>
  void count(Aspect aspect, const Parts&... parts) {
    found_.emplace(aspect, fmt::format("{}", fmt::join({std::string_view(parts)...}, " > ")));
  }

  static std::string way_of(const Step& step) {
    std::string way(name_of(step.op));
    return step.mode == Mode::none ? way : fmt::format("{} {}", way, name_of(step.mode));
  }

  std::string way_and_kinds(const Step& step) const {
    std::string text = way_of(step);
    for (const Id id : {step.memory, step.source, step.list.empty() ? 0 : step.list[0]}) {
      if (find(id) != nullptr) text += fmt::format(" {}", find(id)->kind->name);
    }
    return text;
  }

  static const char* alias_of(const Object& memory) {
    if (memory.id == memory.extent.root) return "whole";
    if (memory.sub_buffer) return memory.extent.begin == 0 ? "sub-buffer at 0" : "sub-buffer";
    return memory.pixels || memory.kind == &image_kind ? "image" : "buffer";
  }

  // A map stands for all that the host does with it.
  std::vector<Use> uses_of(const Step& step) const {
    std::vector<Use> uses;
    const auto use = [&](Id id, Number offset, const std::string& way, bool reads, bool writes) {
      const Object* memory = find(id);
      if (memory == nullptr || memory->kind == &host_kind) return;
      Extent extent = memory->extent;
      if (step.size != 0 && !has_field(step.op, "rows"))
        extent = {extent.root, extent.begin + offset, extent.begin + offset + step.size};
      uses.push_back({way, alias_of(*memory), extent, reads, writes});
    };
    const auto is_host = [&](Id id) { return find(id) == nullptr || find(id)->kind == &host_kind; };
    const std::string way = way_of(step);
    if (step.op == Op::chase && step.mode == Mode::none) {
      const Place last = model_.path({step.memory, step.offset}, step.hops).back();
      use(last.memory, last.offset, way, false, true);
      uses.back().alias = "link";
    } else if (step.op == Op::copy || step.op == Op::rect || step.op == Op::image_copy) {
      use(step.source, step.source_offset, way + (is_host(step.memory) ? " to the host" : " out"), true, false);
      use(step.memory, step.offset, way + (is_host(step.source) ? " from the host" : " in"), false, true);
    } else if (step.op == Op::map || step.op == Op::image_map) {
      use(step.memory, step.offset, way, step.mode == Mode::read || step.mode == Mode::read_write,
          step.mode == Mode::write || step.mode == Mode::invalidate);
    } else if (step.op == Op::check || step.op == Op::look) {
      use(step.memory, step.offset, way, true, false);
    } else if (step.op == Op::view || step.op == Op::free || step.op == Op::image || step.mode == Mode::unlaunched) {
      use(step.memory, 0, way, false, false);
    } else {
      if (step.op == Op::mix) use(step.source, step.source_offset, "mix out", true, false);
      use(step.memory, step.offset, step.op == Op::mix ? "mix" : way, false, true);
      for (const Id id : step.list) use(id, 0, way, false, step.mode == Mode::discard);
    }
    return uses;
  }

  void count_use(const Step& step, const Use& use) {
    const Object& root = *find(use.extent.root);
    const bool unaligned = root.kind->has(trait::host_ptr) && root.alignment < 128;
    const std::string kind = fmt::format("{}{}{}", unaligned ? "unaligned " : "", root.kind->name,
                                         root.mode == Mode::none ? "" : fmt::format(" {}", name_of(root.mode)));
    std::vector<Use>& earlier = uses_[use.extent.root];
    const auto write = std::find_if(earlier.rbegin(), earlier.rend(),
                                    [&](const Use& each) { return each.writes && each.extent.overlaps(use.extent); });
    if (use.reads && write != earlier.rend()) {
      count(Aspect::write_read, kind, write->text(), use.text());
      const auto same = [&](const Use& each) { return each.way == use.way && each.alias == use.alias; };
      if (std::any_of(write, earlier.rend(), same)) count(Aspect::reread, kind, write->text(), use.text());
    }
    if (!earlier.empty()) count(Aspect::pair, kind, earlier.back().text(), use.text());
    if (earlier.size() >= 2 && use.reads && (earlier.back().writes || earlier.end()[-2].writes))
      count(Aspect::triple, kind, earlier.end()[-2].text(), earlier.back().text(), use.text());
    earlier.push_back(use);

    const auto [last, is_first] = last_call_.try_emplace(fmt::format("{} > {}", kind, use.way), step);
    if (is_first) return;
    std::vector<std::string_view> changed;
    for (const Field& field : numeric_fields()) {
      if (step.*field.member != last->second.*field.member) changed.push_back(field.name);
    }
    if (changed.size() <= 1) count(Aspect::change, last->first, changed.empty() ? "nothing" : changed[0]);
    last->second = step;
  }

  // It comes between the uses of every allocation.
  void count_finish() {
    for (auto& [root, uses] : uses_) uses.push_back({"finish", "all"});
  }

  void count_kernel(const Step& step) {
    if (!has_field(step.op, "kernel")) return;
    std::string act = way_and_kinds(step);
    const bool mixes = step.op == Op::mix;
    std::array<std::string, 2>& last = kernels_[{mixes, step.kernel}];
    Id& target = targets_[{mixes, step.kernel}];
    if (step.memory != 0 && std::exchange(target, step.memory) == step.memory) act += " again";
    if (step.op == Op::clone) last = kernels_[{false, step.key}];
    if (!last[1].empty()) count(Aspect::kernel, last[0], last[1], act);
    last = {last[1], act};
  }

  void count_command(const Step& step) {
    const Timeline& timeline = model_.timeline();
    if (step.op == Op::wait || step.op == Op::finish || step.op == Op::context) unawaited_ = 0;
    if (!timeline.has(step.id)) return;
    const std::string command = way_and_kinds(step);
    const bool crosses = std::any_of(step.after.begin(), step.after.end(),
                                     [&](Id id) { return timeline.command(id).queue != step.queue; });
    const std::string order =
        fmt::format("{}{}{}", step.queue == out_of_order_queue ? "out of order" : "in order",
                    crosses ? ", after another queue" : "", timeline.is_held(step.id) ? ", held" : "");
    const char* target = std::exchange(last_target_, step.memory) == step.memory ? "same target" : "other target";
    if (!last_command_.empty()) count(Aspect::queue, last_command_, command, order, target);
    last_command_ = command;
    unawaited_ += 1 + step.again + step.pieces;
    if (unawaited_ >= 16) count(Aspect::run, command, order, std::to_string(std::bit_floor(unawaited_)));
    if (timeline.is_complete(step.id)) unawaited_ = 0;
  }

  Model model_;
  Combinations found_;
  std::map<Id, std::vector<Use>> uses_;  // By allocation.
  std::map<std::string, Step> last_call_;
  std::map<std::pair<bool, Number>, std::array<std::string, 2>> kernels_;
  std::map<std::pair<bool, Number>, Id> targets_;
  std::string last_command_;
  Id last_target_ = 0;
  Number unawaited_ = 0;
};

}  // namespace

Combinations combinations_in(const Sequence& sequence) { return Tally(sequence.threads).of(sequence); }

Number Coverage::new_among(const Combinations& combinations) const {
  return std::count_if(combinations.begin(), combinations.end(), [&](const auto& each) {
    return !seen_.at(static_cast<std::size_t>(each.first)).contains(stable_hash(each.second));
  });
}

void Coverage::add(const Combinations& combinations) {
  for (const auto& [aspect, text] : combinations) seen_.at(static_cast<std::size_t>(aspect)).insert(stable_hash(text));
}

Number Coverage::total() const {
  Number sum = 0;
  for (const auto& each : seen_) sum += each.size();
  return sum;
}

std::string Coverage::summary() const {
  constexpr const char* titles[] = {"of a write and a read",
                                    "of a read again after a write",
                                    "pairs on memory",
                                    "triples on memory",
                                    "on a kernel",
                                    "in queues",
                                    "of a call with one change",
                                    "of long runs"};
  std::vector<std::string> parts;
  parts.reserve(seen_.size());
  for (std::size_t i = 0; i < seen_.size(); ++i) parts.push_back(fmt::format("{} {}", seen_[i].size(), titles[i]));
  return fmt::format("{}: {}", counted(total(), "combination"), fmt::join(parts, ", "));
}

}  // namespace svmcheck::explore
