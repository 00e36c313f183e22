#include "suites/endurance/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/cl/witness.hpp"

namespace svmcheck::endurance {
namespace {

constexpr Byte untouched = 0x3c;
constexpr std::size_t entries_told = 8;

}  // namespace

void Ledger::note(const char* call, const Touch& touch, Lanes::Manner manner, bool has_source) {
  const Store& store = touch.name.store;
  entries_.push_back({call, &store.kind, store.serial, touch.name.form, touch.range, touch.writes, manner, has_source});
}

std::string Ledger::describe(std::size_t entry) const {
  static constexpr std::array forms{"", "a buffer over ", "a sub-buffer of ", "an image over "};
  const auto& [call, kind, serial, form, range, writes, manner, has_source] = entries_[entry];
  const bool own = form == Form::buffer && kind->has(trait::buffer_calls);
  std::string text =
      fmt::format("\n  {}) {}, {} {}..{} of {}memory {} ({})", entry + 1, call, writes ? "to" : "from", range.offset,
                  range.end() - 1, own ? "" : forms.at(static_cast<std::size_t>(form)), serial, kind->name);
  if (manner.queue == no_queue) return text;
  return text + fmt::format(", in queue {}{}{}{}", manner.queue, manner.blocking ? ", blocking" : "",
                            manner.waits > 0 ? fmt::format(", behind {} event(s)", manner.waits) : "",
                            manner.held ? ", with a user event unset" : "");
}

void Ledger::tell() const {
  history() = "The program's latest uses of memory were:";
  for (std::size_t i = entries_.size() - std::min(entries_.size(), entries_told); i < entries_.size(); ++i)
    history() += describe(i);
}

std::span<Byte> Ledger::carve(std::size_t size, Lots lots) {
  const std::size_t alignment = lots.among<std::size_t>({1, 1, 1, 4, 64, size < 1_KiB ? 128 : page_size()});
  margin_ = alignment > 1 ? std::min<std::size_t>(alignment, 128) : lots.below(2) * (1 + lots.below(67));
  const std::size_t lead = std::max(margin_, alignment > 1 ? alignment : 0);
  const std::span<Byte> room = host_.carve(lead + size + margin_, alignment).subspan(lead - margin_);
  std::ranges::fill(room.first(margin_), untouched);
  std::ranges::fill(room.last(margin_), untouched);
  return room.subspan(margin_, size);
}

// Nobody spoils it from here on.
std::span<Byte> Ledger::borrow(std::size_t size, Lots lots) {
  if (sources_.empty() || sources_.back().second.size() < size) return {};
  const std::span<Byte> source = std::exchange(sources_.back().second, {});
  return source.subspan(lots.below(2) * lots.below(source.size() - size + 1), size);
}

void Ledger::sent(Mark mark, std::span<Byte> source) { sources_.emplace_back(mark, source); }

void Ledger::start_reading(const Store& store, std::span<Byte> got) {
  reading_ = {.got = got, .due = dues_.carve(got.size()), .margin = margin_};
  if (!store.defined.empty()) std::ranges::fill(reading_.defined = dues_.carve(got.size()), 0xff);
  std::ranges::fill(got, untouched);
  std::ranges::fill(reading_.due, untouched);
}

void Ledger::announce(std::size_t place, const Store& store, Range range) {
  const std::span<const Byte> due = std::span(store.expected).subspan(range.offset, range.size);
  std::ranges::copy(due, &reading_.due[place]);
  poison(reading_.got.subspan(place), due);
  if (!store.defined.empty()) std::copy_n(&store.defined[range.offset], range.size, &reading_.defined[place]);
}

void Ledger::finish_reading(Mark mark) {
  reading_.mark = mark;
  reading_.entry = entries_.size() - 1;
  readings_.push_back(reading_);
}

// Follows the bytes back through kernels and copies, as long as each has taken them from other memory.
const char* Ledger::trace(std::size_t look, Range bytes) const {
  std::vector<std::pair<std::size_t, Range>> followed{{entries_[look].serial, bytes}};
  const char* culprit = nullptr;
  std::string trail;
  for (std::size_t i = look + 1, told = 0; i-- > 0 && told < 2 * entries_told;) {
    const Entry& each = entries_[i];
    const auto place = std::ranges::find_if(followed, [&](const auto& one) {
      return one.first == each.serial && (told < entries_told / 2 || overlap(one.second, each.range));
    });
    if (place == followed.end()) continue;
    trail.insert(0, describe(i));
    ++told;
    if (!each.writes || i == look || !overlap(place->second, each.range)) continue;
    if (culprit == nullptr) culprit = each.call;
    if (!each.has_source || followed.size() > 2) continue;
    const Entry& source = entries_[i - 1];
    const Range part{source.range.offset + place->second.offset - each.range.offset, 1};
    followed.emplace_back(source.serial, place->second.size == 1 ? part : source.range);
  }
  history() = "The program's latest uses of these bytes, and of those that they came from, were:" + trail;
  return culprit != nullptr ? culprit : entries_[look].call;
}

void Ledger::expect_right(const Reading& reading) const {
  const auto& [mark, entry, got, due, defined, margin] = reading;
  for (std::size_t i = 0; i < defined.size(); ++i) due[i] = defined[i] != 0 ? due[i] : got[i];
  const auto intact = [&](const Byte* from) {
    return std::all_of(from, from + reading.margin, [](Byte byte) { return byte == untouched; });
  };
  const bool right = std::memcmp(got.data(), due.data(), got.size()) == 0;
  if (right && defined.empty()) cl::witness().checked_bytes(got, due);
  if (right && intact(got.data() - margin) && intact(&got.back() + 1)) return;

  const Entry& look = entries_[entry];
  const std::size_t wrong = std::ranges::mismatch(got, due).in1 - got.begin();
  const bool linear = wrong < got.size() && got.size() == look.range.size;
  const char* culprit = trace(entry, linear ? Range{look.range.offset + wrong, 1} : look.range);
  // A reproducer makes this check too, so it takes only the defined bytes around the first wrong one.
  std::size_t from = defined.empty() ? 0 : wrong, to = defined.empty() ? got.size() : wrong;
  while (from > 0 && defined[from - 1] != 0) --from;
  while (to < got.size() && defined[to] != 0) ++to;
  if (!right) {
    expect_bytes(got.subspan(from, to - from), due.subspan(from, to - from),
                 {culprit, std::string(look.call) + " gave", look.range.offset + from});
  }
  expect_guards("bytes beside the host's end of a read changed", look.call);
  throw CaseOver();
}

void Ledger::expect_current(const Store& store, Range range, const Byte* got) {
  if (std::memcmp(got, &store.expected[range.offset], range.size) == 0) return;
  margin_ = 0;
  start_reading(store, dues_.carve(range.size));
  announce(0, store, range);
  cl::copy_to_check(reading_.got, got);
  reading_.entry = entries_.size() - 1;
  expect_right(reading_);
}

// Once nothing is pending, the same addresses serve again.
void Ledger::collect() {
  std::erase_if(readings_, [&](const Reading& reading) {
    if (lanes_.done(reading.mark)) expect_right(reading);
    return lanes_.done(reading.mark);
  });
  std::erase_if(sources_, [&](const auto& source) {
    if (lanes_.done(source.first)) std::ranges::fill(source.second, untouched);
    return lanes_.done(source.first);
  });
  if (!readings_.empty() || !sources_.empty()) return;
  host_.clear();
  dues_.clear();
}

}  // namespace svmcheck::endurance
