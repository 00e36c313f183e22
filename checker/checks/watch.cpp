#include "checker/checks/watch.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "checker/checks/budget.hpp"
#include "checker/checks/report.hpp"
#include "checker/os/faults.hpp"
#include "checker/os/memory_calls.hpp"
#include "checker/os/modules.hpp"
#include "checker/os/process.hpp"
#include "checker/tracking/order.hpp"

namespace checker {

using namespace std::chrono_literals;
using os::Protection;

// All watches, and the ways by which they hear of the program's doings.
struct WatchList {
  static constexpr size_t most_with_pages = 8192;

  // Without the lock, these say where no watch can be.
  bool may_start_in(Span span) const {
    if (count == 0 || span.empty()) return false;
    if (span.size() / granule > 64) return true;
    for (uintptr_t at = span.begin / granule; at <= (span.end - 1) / granule; ++at) {
      if (starts[at % starts.size()] != 0) return true;
    }
    return false;
  }
  bool may_overlap(Span span) const { return span.overlaps({lowest, highest}); }

  void add(Watch& watch) {
    index.add(watch.extent(), &watch);
    ++count;
    ++starts[watch.terms.span.begin / granule % starts.size()];
    lowest = std::min<uintptr_t>(lowest, watch.extent().begin);
    highest = std::max<uintptr_t>(highest, watch.extent().end);
  }

  void remove(Watch& watch) {
    index.remove(watch.extent(), &watch);
    --count;
    --starts[watch.terms.span.begin / granule % starts.size()];
    resting.erase(&watch);
    yielded.erase(&watch);
  }

  // Each page gets the strongest protection that a watch has for it.
  bool apply(Span pages) {
    std::vector<Watch*> watches = index.all(pages);
    std::erase_if(watches, [](const Watch* watch) { return watch->protection_ == Protection::open; });
    bool applied = true;
    for (Span part{pages.begin, pages.end}; !part.empty(); part = {part.end, pages.end}) {
      Protection strongest = Protection::open;
      for (const Watch* watch : watches) {
        const Span own = watch->pages_;
        if (own.end <= part.begin) continue;
        if (own.begin <= part.begin) strongest = std::max(strongest, watch->protection_);
        part.end = std::min(part.end, own.begin <= part.begin ? own.end : own.begin);
      }
      applied = os::protect(part, strongest) && applied;
      budget::spend(12us + 150ns * (part.size() / os::page_size()));
    }
    ++changes;
    return applied;
  }

  // `stack` is asked only if somebody is to be told. False if no watch stood in the way.
  template <class StackSource>
  bool let_through(Touch touch, StackSource stack) {
    const Protection bearable = touch.writes ? Protection::open : Protection::read_only;
    const auto is_in_the_way = [&](const Watch* watch) {
      return watch->protection_ > bearable && watch->pages_.overlaps(touch.span);
    };
    if (!index.any(touch.span, is_in_the_way)) return false;
    const bool own = Role::current() == Party::layer;
    if (!own) touch.by_driver = is_driver(*(touch.stack = stack()));
    const Span whole = touch.span;
    for (Watch* watch : index.all(whole)) {
      touch.span = whole;
      if (!is_in_the_way(watch)) continue;
      watch->set(bearable);
      (touch.by_driver ? yielded : resting).insert(watch);
      touch.span = whole.within(watch->terms.span);
      if (!own && !touch.span.empty()) watch->handler_(touch);
    }
    budget::spend(25us);
    return true;
  }

  // Where it is in doubt, a thread is the driver's as long as there is a command that it might be running.
  static bool is_driver(const Stack& stack) {
    if (Role::current() != Party::unknown) return Role::current() >= Party::driver;
    if (os::on_main_thread()) return false;
    // A kernel that was compiled into memory cannot be unwound.
    if (stack.frames.size() < 2 || std::ranges::any_of(stack.frames, os::in_driver)) return true;
    return std::ranges::none_of(stack.frames, os::in_executable) &&
           (!pending_commands().empty() || has_lost_track() || has_late_transfers());
  }

  bool on_fault(os::Fault fault) {
    const Span byte = Span::at(fault.address, 1);
    if (!may_overlap(byte)) return false;
    const Lock lock;
    if (!fault.reads && !fault.writes) {
      fault.reads = index.any(byte, [&](const Watch* watch) { return watch->protection_ == Protection::closed; });
      fault.writes = !fault.reads;
    }
    if (let_through({byte, fault.reads, fault.writes}, os::interrupted_stack)) return true;
    // Another thread may have opened the page since this one ran into it.
    thread_local uint64_t changes_seen = 0;
    return std::exchange(changes_seen, changes) != changes;
  }

  bool on_free(Span span, void* block) {
    if (!may_overlap(span) || Lock::held()) return false;
    const Lock lock;
    std::shared_ptr<void> late_free;
    Touch touch{.frees = true};
    if (block != nullptr)
      touch.put_off = [&] { return late_free ? late_free : late_free = std::shared_ptr<void>(block, std::free); };
    for (Watch* watch : index.all(span)) {
      touch.span = span.within(watch->terms.span);
      if (watch->ended_ || touch.span.empty()) continue;
      if (touch.stack == nullptr) touch.by_driver = is_driver(*(touch.stack = os::current_stack()));
      watch->end();
      watch->handler_(touch);
    }
    return late_free != nullptr;
  }

  void take_away(Span span, bool only_borrowed) const {
    for (Watch* watch : index.all(span)) {
      if (watch->ended_ || (only_borrowed && !watch->terms.borrowed)) continue;
      watch->end();
      watch->handler_({.span = span, .frees = true, .by_driver = true});
    }
  }

  void on_reprotection(Span span) {
    if (!may_overlap(span) || Lock::held()) return;
    const Lock lock;
    for (Watch* watch : index.all(span)) {
      if (watch->has_pages()) watch->end();
    }
  }

  int on_loan(Span span, bool written) {
    if (!may_overlap(span) || Lock::held()) return -1;
    const Lock lock;
    let_through({span, !written, written}, os::current_stack);
    const auto slot = std::ranges::find_if(loans, &Span::empty);
    if (slot == loans.end()) return -1;
    *slot = span;
    return static_cast<int>(slot - loans.begin());
  }

  static constexpr size_t granule = 256;
  std::array<std::atomic<unsigned>, 16384> starts{};
  std::atomic<size_t> count = 0;
  std::atomic<uintptr_t> lowest = UINTPTR_MAX;
  std::atomic<uintptr_t> highest = 0;

  SpanIndex<Watch*> index;
  SpanIndex<Watch*> hashed;
  SpanIndex<const Disturbance*> disturbances;
  std::set<Watch*> resting;    // gave way to the host, or lacked time
  std::set<Watch*> yielded;    // gave way to the driver
  std::array<Span, 64> loans;  // to the kernel, for calls that have not returned
  size_t with_pages = 0;
  uint64_t changes = 0;
};

namespace {

WatchList& all_watches = *new WatchList;

constexpr size_t piece_size = 4096;
constexpr size_t most_pieces = 64;
constexpr const char* no_time = "in busy loops memory was watched in samples, to keep the program's speed";

// What forbids an access with no map also forbids one after an unmap.
void note_blind(const Terms& terms, const char* reason) {
  note_off({terms.check}, reason);
  if (terms.after_unmap) note_off({"access_after_unmap"}, reason);
}

// Empty if the memory cannot be read.
std::vector<size_t> hashes_of(const std::vector<Span>& pieces) {
  static auto& bytes = *new std::array<char, 2 * most_pieces * piece_size>;
  std::vector<size_t> hashes;
  budget::spend(2us);
  if (!os::read_safely(pieces, bytes.data())) return hashes;
  const char* next = bytes.data();
  for (const Span piece : pieces) {
    hashes.push_back(std::hash<std::string_view>()({std::exchange(next, next + piece.size()), piece.size()}));
    budget::spend(1ns * piece.size() / 2);
  }
  return hashes;
}

}  // namespace

Watch::Watch(const Terms& its_terms, std::function<void(const Touch&)> handler)
    : terms(its_terms), handler_(std::move(handler)) {
  if (terms.forbids != Forbids::freeing) find_pages();
  all_watches.add(*this);
  renew();
}

Watch::~Watch() {
  end();
  all_watches.remove(*this);
  if (has_pages()) --all_watches.with_pages;
}

Span Watch::extent() const {
  return has_pages() ? Span{std::min(terms.span.begin, pages_.begin), std::max(terms.span.end, pages_.end)}
                     : terms.span;
}

Protection Watch::wanted() const {
  return terms.forbids == Forbids::touching ? Protection::closed : Protection::read_only;
}

void Watch::find_pages() {
  const bool hashes_suffice = terms.hashed && terms.forbids == Forbids::writing;
  const auto lacks_pages = [&](const char* reason) {
    if (!hashes_suffice) note_blind(terms, reason);
  };
  if (!terms.on_host) return lacks_pages("the device is no processor, so the host's accesses cannot be trapped");
  if (os::on_this_stack(terms.span)) return lacks_pages("memory on a stack cannot be protected");
  const Span pages = os::own_pages({terms.span.begin, terms.padded ? os::page_above(terms.span.end) : terms.span.end});
  if (!pages.contains(terms.span)) lacks_pages("memory that shares a page with other data cannot be protected");
  if (pages.empty()) return;
  if (all_watches.with_pages >= WatchList::most_with_pages) return lacks_pages("over 8192 regions were live at once");
  // A page that is not writable in the first place must stay so.
  const Span first = Span::at(pages.begin, 1);
  const auto protects = [&](const Watch* other) {
    return other->protection_ != Protection::open && other->pages_.overlaps(first);
  };
  budget::spend(1us);
  if (!all_watches.index.any(first, protects) && !os::is_writable(first.begin)) return;
  pages_ = pages;
  ++all_watches.with_pages;
}

void Watch::renew() {
  if (ended_ || terms.forbids == Forbids::freeing) return;
  arm();
  if (terms.hashed && hashes_.empty() && !pages_.contains(terms.span)) take_hashes();
}

void Watch::arm() {
  if (!has_pages() || protection_ == wanted()) return;
  all_watches.yielded.erase(this);
  all_watches.resting.insert(this);
  if (!budget::allows_more()) return note_blind(terms, no_time);
  if (std::ranges::any_of(all_watches.loans, [&](Span loan) { return loan.overlaps(pages_); })) return;
  all_watches.resting.erase(this);
  if (const char* obstacle = os::catch_faults()) return note_blind(terms, obstacle);
  set(wanted());
}

void Watch::set(Protection protection) {
  if (std::exchange(protection_, protection) != protection && !all_watches.apply(pages_) && protection == wanted())
    note_off({terms.check}, "the system refused to protect some memory");
}

void Watch::take_hashes() {
  if (all_watches.disturbances.any(terms.span) || has_lost_track()) return;
  if (!budget::allows_more()) return note_blind(terms, no_time);
  const Span span = terms.span;
  for (const Span part : {span.within({0, has_pages() ? pages_.begin : 0}), span.within({pages_.end, UINTPTR_MAX})}) {
    const size_t count = (part.size() + piece_size - 1) / piece_size;
    if (count > most_pieces) note_off({terms.check}, "over 256 KiB that cannot be protected are compared in samples");
    for (uint64_t i = 0; i < std::min(count, most_pieces); ++i) {
      const auto place = static_cast<size_t>(count > most_pieces ? i * (count - 1) / (most_pieces - 1) : i);
      pieces_.push_back(Span::at(part.begin + place * piece_size, piece_size).within(part));
    }
  }
  hashes_ = hashes_of(pieces_);
  if (hashes_.empty()) return pieces_.clear();
  all_watches.hashed.add(span, this);
}

void Watch::drop_hashes() {
  if (!hashes_.empty()) all_watches.hashed.remove(terms.span, this);
  hashes_.clear();
  pieces_.clear();
}

void Watch::verify() {
  if (hashes_.empty()) return;
  const std::vector<size_t> now = hashes_of(pieces_);
  const size_t changed = std::ranges::mismatch(now, hashes_).in1 - now.begin();
  if (changed < now.size()) handler_({.span = pieces_[changed], .writes = true});
  drop_hashes();
}

void Watch::end() {
  ended_ = true;
  set(Protection::open);
  drop_hashes();
  all_watches.resting.erase(this);
  all_watches.yielded.erase(this);
}

void Watch::start() {
  os::share_fault_signal([](os::Fault fault) { return all_watches.on_fault(fault); });
  os::listen_to_memory_calls({[](Span span) { return all_watches.may_start_in(span); },
                              [](Span span, void* block) { return all_watches.on_free(span, block); },
                              [](Span span) { all_watches.on_reprotection(span); },
                              [](Span span, bool written) { return all_watches.on_loan(span, written); },
                              [](int loan) { Lock(), all_watches.loans.at(loan) = {}; }});
  if (char byte = 0; !os::read_safely({Span::at(&byte, 1)}, &byte)) {
    note_off({"host_memory_in_use", "host_ptr_without_map", "write_through_read_map", "undeclared_memory"},
             "the system refuses process_vm_readv, so only whole pages are watched");
  }
}

void Watch::end_all() {
  for (Watch* watch : all_watches.index.all({0, UINTPTR_MAX})) watch->end();
}

void Watch::rearm(bool all) {
  // A library that was loaded since may have put its own handler in front.
  if (const char* obstacle = all_watches.with_pages > 0 ? os::catch_faults() : nullptr) {
    for (Watch* watch : all_watches.index.all({0, UINTPTR_MAX})) {
      if (watch->has_pages()) note_blind(watch->terms, obstacle);
      watch->set(Protection::open);
    }
    return;
  }
  if (all || budget::at_new_place() || pending_commands().empty()) all_watches.resting.merge(all_watches.yielded);
  for (auto next = all_watches.resting.begin(); next != all_watches.resting.end();) {
    if (!budget::allows_more()) return note_blind((*next)->terms, no_time);
    (*next++)->arm();
  }
}

void Watch::forget_borrowed(Span span) { all_watches.take_away(span, true); }
void Watch::forget_freed(Span span) { all_watches.take_away(span, false); }

bool Watch::is_crowded(Span span) {
  size_t count = 0;
  return all_watches.index.any(span, [&](const Watch*) { return ++count == 8; });
}

Disturbance::Disturbance(Span span) : span_(span) {
  for (Watch* watch : all_watches.hashed.all(span)) watch->verify();
  all_watches.disturbances.add(span, this);
}

Disturbance::~Disturbance() { all_watches.disturbances.remove(span_, this); }

}  // namespace checker
