#include "harness/repro/recording/script.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace svmcheck::repro {

void Script::begin(Sink sink) {
  sink_ = std::move(sink);
  closed_ = false;
  std::erase_if(statements_, [](const Statement& each) { return !each.lasting; });
  for (const Statement& each : statements_) resend(each);
}

Statement& Script::add(Statement statement) {
  if (closed_) return unsent_;
  closed_ = statements_.size() == most_statements;
  if (closed_) statement = {.obstacle = fmt::format("it takes more than {} statements", most_statements)};
  statement.id = ++count_;
  resend(statements_.emplace_back(std::move(statement)));
  return statements_.back();
}

void Script::resend(const Statement& statement) const {
  if (&statement != &unsent_) sink_(to_line(statement));
}

Statement* Script::last(const std::function<bool(const Statement&)>& fits) {
  const auto found = std::find_if(statements_.rbegin(), statements_.rend(), fits);
  return found == statements_.rend() ? nullptr : &*found;
}

std::string Script::new_variable(std::string_view stem) { return fmt::format("{}{}{}", stem, variable_mark, ++count_); }

}  // namespace svmcheck::repro
