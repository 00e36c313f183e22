// The trace as it grows in a worker.
#pragma once

#include <deque>
#include <functional>

#include "harness/repro/trace.hpp"

namespace svmcheck::repro {

class Script {
 public:
  using Sink = std::function<void(const std::string& line)>;

  // Starts a case's trace with what earlier cases made to last.
  void begin(Sink sink);
  // The statement stays where it is until the next begin(). The one past the limit closes the script.
  Statement& add(Statement statement);
  void act(std::string text, const std::string& feeds) { add({.text = std::move(text), .feeds = feeds}); }
  void resend(const Statement& statement) const;
  // Nothing more is sent of this case.
  void close() { closed_ = true; }
  bool is_closed() const { return closed_; }
  // The newest that `fits`, or null.
  Statement* last(const std::function<bool(const Statement&)>& fits);

  std::string new_variable(std::string_view stem);

 private:
  Sink sink_;
  std::deque<Statement> statements_;
  Statement unsent_;
  bool closed_ = false;
  std::uint64_t count_ = 0;
};

}  // namespace svmcheck::repro
