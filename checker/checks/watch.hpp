// Notices what the host does to a span of memory, by three means. Pages that hold nothing else are protected, and give
// the very instruction. The rest is hashed, which shows a change afterwards. Frees and system calls come through libc.
//
// An access that is noticed goes ahead: the watch gives way until it is armed again. All of this needs the lock.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "checker/os/modules.hpp"
#include "checker/os/pages.hpp"
#include "checker/os/stack.hpp"

namespace checker {

enum class Forbids { freeing, writing, touching };

struct Touch {
  // A driver copies with its own code or libc's.
  bool is_in_kernel() const {
    return by_driver && !stack->frames.empty() && !os::in_libc(stack->frames[0]) && !os::in_driver(stack->frames[0]);
  }

  Span span;
  bool reads = false;
  bool writes = false;
  bool frees = false;
  bool by_driver = false;
  const Stack* stack = nullptr;  // null for a change that a hash shows
  // Of a free that can be put off: it happens when the last copy of the result is gone.
  std::function<std::shared_ptr<void>()> put_off;
};

struct Terms {
  bool operator==(const Terms&) const = default;

  Span span;
  Forbids forbids = Forbids::freeing;
  std::string_view check;  // the one that is off where the watch cannot see
  bool on_host = false;    // the driver's memory is the host's, so pages may be protected
  bool padded = false;     // the rest of the last page is nobody's
  bool hashed = false;
  bool after_unmap = false;
  bool borrowed = false;  // the memory is the driver's, which may put it to other use
};

class Watch {
 public:
  // The handler must make and destroy no watch.
  Watch(const Terms& its_terms, std::function<void(const Touch&)> handler);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  // Arms it again, and takes its hashes if it has none.
  void renew();
  // Tells the handler of a change since then.
  void verify();
  // It gives way for good.
  void end();
  bool has_pages() const { return !pages_.empty(); }

  static void start();
  static void end_all();
  // Arms those that gave way to the host or lacked time; with `all`, or when that is cheap, also those that gave way to
  // the driver.
  static void rearm(bool all);
  // The driver hands out these addresses anew.
  static void forget_borrowed(Span span);
  // The layer's own frees do not come through libc's redirection.
  static void forget_freed(Span span);
  static bool is_crowded(Span span);

  const Terms terms;

 private:
  friend class Disturbance;
  friend struct WatchList;

  Span extent() const;
  os::Protection wanted() const;
  void find_pages();
  void arm();
  void set(os::Protection protection);
  void take_hashes();
  void drop_hashes();

  std::function<void(const Touch&)> handler_;
  Span pages_;
  os::Protection protection_ = os::Protection::open;
  std::vector<Span> pieces_;
  std::vector<size_t> hashes_;
  bool ended_ = false;
};

// While it lives, a command may change the span, and no hash of it means anything. It verifies those that there are.
class Disturbance {
 public:
  explicit Disturbance(Span span);
  ~Disturbance();
  Disturbance(const Disturbance&) = delete;
  Disturbance& operator=(const Disturbance&) = delete;

 private:
  Span span_;
};

}  // namespace checker
