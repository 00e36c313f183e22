#include "harness/repro/selection.hpp"

#include <algorithm>
#include <map>
#include <span>

namespace svmcheck::repro {
namespace {

// Addresses and counts differ from run to run.
std::string gist_of(std::string_view message) {
  return std::string(message.substr(0, std::min(message.find_first_of("0123456789\n"), message.size())));
}

Trace::iterator failed_test(Trace& trace, const Result& failure) {
  const auto reported = [](const Statement& each) { return !each.finding.empty(); };
  const auto same = std::ranges::find_if(trace, [&](const Statement& each) {
    return reported(each) && gist_of(each.finding) == gist_of(failure.message);
  });
  return same != trace.end() ? same : std::ranges::find_if(trace, reported);
}

void drop_test(Statement& statement) {
  if (statement.form == Form::check) statement.feeds = "nothing";
  // The call of a broken demand may end either way.
  statement.succeeded = statement.succeeded && !statement.broken;
  statement.expected.clear();
}

Trace without_unused(const Trace& trace) {
  std::multimap<std::string_view, std::size_t> feeders;
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < trace.size(); ++i) {
    const Statement& each = trace[i];
    const bool died_in_it = each.is_call() && !each.returned;
    if (each.feeds.empty() || !each.expected.empty() || died_in_it) {
      open.push_back(i);
    } else {
      feeders.emplace(each.feeds, i);
    }
  }
  std::vector<bool> kept(trace.size());
  while (!open.empty()) {
    const Statement& statement = trace[open.back()];
    kept[open.back()] = true;
    open.pop_back();
    if (statement.form == Form::source) continue;
    for (const std::string_view variable : variables_in(statement.text)) {
      for (auto node = feeders.extract(variable); !node.empty(); node = feeders.extract(variable))
        open.push_back(node.mapped());
    }
  }
  Trace needed;
  for (std::size_t i = 0; i < trace.size(); ++i) {
    if (kept[i]) needed.push_back(trace[i]);
  }
  return needed;
}

}  // namespace

Trace needed_statements(const std::vector<Trace>& traces, const Result& failure, Extent extent) {
  Trace all;
  const auto add = [&](const Statement& statement) {
    if (all.empty() || statement.id > all.back().id) all.push_back(statement);
  };
  for (Trace earlier : std::span(traces).first(traces.size() - 1)) {
    for (Statement& statement : earlier) {
      drop_test(statement);
      add(statement);
    }
  }
  Trace own = traces.back();
  const bool fatal = failure.deviation() == Severity::fatal;
  const auto target = fatal ? own.end() : failed_test(own, failure);
  const bool found = target != own.end();
  for (auto each = own.begin(); each != own.end(); ++each) {
    const bool beside_the_point = fatal || (found && (extent == Extent::brief || each->broken));
    if (each != target && (beside_the_point || (each->form == Form::check && !each->obstacle.empty())))
      drop_test(*each);
    add(*each);
    if (each == target && extent == Extent::brief) break;
  }
  return without_unused(all);
}

}  // namespace svmcheck::repro
