#include "harness/explore/shrinker.hpp"

#include <algorithm>

#include "harness/explore/model.hpp"

namespace svmcheck::explore {
namespace {

// It finds steps by their labels, so that edits can be applied one after another.
using Edit = std::function<void(Sequence&)>;
using Edits = std::vector<Edit>;

Edit for_steps(std::function<void(Step&)> change, Id only = 0) {
  return [change = std::move(change), only](Sequence& sequence) {
    for (Step& step : sequence.steps) {
      if (only == 0 || step.id == only) change(step);
    }
  };
}

Edit without(Id first, Id last) {
  return [=](Sequence& sequence) {
    std::erase_if(sequence.steps, [&](const Step& step) { return between(step.id, first, last); });
  };
}

void fit_range(const Model& model, Id id, Number& offset, Step& step) {
  Extent whole;
  if (model.objects().contains(id)) whole = model.objects().at(id).extent;
  if (model.mappings().contains(id)) whole = model.mappings().at(id).extent;
  const Number room = whole.end - whole.begin;
  if (room == 0 || has_field(step.op, "rows")) return;
  if (offset >= room) offset = 0;
  if (step.op != Op::chase) step.size = std::min(step.size, room - offset);
  step.size -= step.size % (std::max<Number>(step.pattern, 1) * std::max<Number>(step.pieces, 1));
  if (step.op == Op::records) step.size -= step.size % record_size;
}

// What an edit has left, made legal: ranges are cut to fit, waits are added, and what cannot be saved is dropped.
Sequence mended(const Sequence& edited, const Features& features) {
  Model model(features, edited.threads);
  Sequence sequence{{}, edited.rounds, edited.threads};
  for (Step step : edited.steps) {
    // Even labels leave room for waits.
    for (Id* id : {&step.id, &step.memory, &step.source}) *id *= 2;
    for (Id& id : step.list) id *= 2;
    for (Id& id : step.after) id *= 2;
    std::erase_if(step.after, [&](Id id) { return !model.timeline().has(id); });
    std::erase_if(step.list, [&](Id id) { return !model.objects().contains(id); });
    if (step.op == Op::mix && !model.objects().contains(step.source)) step.source = step.source_offset = 0;
    fit_range(model, step.memory, step.offset, step);
    fit_range(model, step.source, step.source_offset, step);
    append_in_order(model, sequence.steps, step);
  }
  return renumbered(sequence);
}

auto cost_of(const Sequence& sequence) {
  Number details = sequence.threads;
  Number magnitude = sequence.rounds;
  for (const Step& step : sequence.steps) {
    // The kinds are listed from the plain to the rare.
    if (step.kind != nullptr)
      details += std::find(all_kinds().begin(), all_kinds().end(), step.kind) - all_kinds().begin();
    details += (step.mode != Mode::none ? 1 : 0) + step.list.size() + step.after.size();
    for (const Field& field : numeric_fields()) {
      const Number value = step.*field.member;
      details += (value != 0) != (field.member == &Step::blocking) ? 1 : 0;
      magnitude += value;
    }
  }
  return std::tuple(sequence.steps.size(), details, magnitude);
}

// Ends the sequence at `step`, with a look at all that it may have changed: the fault itself, not where it spread.
Edit stop_and_check(const Sequence& sequence, const Step& step, Id memory) {
  const auto made = [&](Id id) { return sequence.steps.at(id - 1); };
  if (made(memory).op == Op::map) memory = made(memory).memory;
  Step check{.op = made(memory).op == Op::alloc && is_direct(made(memory).kind) ? Op::look : Op::check,
             .id = most_steps + 2,
             .memory = memory,
             .size = made(memory).size};
  if (made(memory).op == Op::image) {
    check.op = Op::image_map;
    check.mode = Mode::read;
    check.rows = made(memory).rows;
    check.slices = made(memory).slices;
  }
  return [check, last = step.id](Sequence& edited) {
    without(last + 1, check.id)(edited);
    edited.steps.insert(edited.steps.end(), {{.op = Op::open, .id = check.id - 1}, check});
  };
}

// Every later candidate is cheaper if the fault does not need so much memory.
Edits scalings(const Sequence& /*sequence*/) {
  Edits edits;
  for (const Number most : {Number{1} << 12, Number{1} << 17, Number{1} << 21}) {
    edits.push_back(for_steps([most](Step& step) {
      if (step.op == Op::alloc && step.size > 2 * most) step.size = most + step.size % most;
    }));
  }
  return edits;
}

Edits shortenings(const Sequence& sequence) {
  Edits edits{for_steps([](Step& step) { step.gated = 0; }), for_steps([](Step& step) {
                step.gated = step.queue = 0;
                step.after.clear();
              }),
              [](Sequence& edited) { edited.threads = 1; }};
  const Id count = sequence.steps.size();
  for (Id length = count / 2; length >= 4; length /= 2) {
    for (Id first = 1; first <= count; first += length) edits.push_back(without(first, first + length - 1));
  }
  for (const Step& step : sequence.steps) {
    edits.push_back(without(step.id, step.id));
    if (step.op == Op::look || step.op == Op::check || (step.op == Op::image_map && step.mode == Mode::read)) {
      edits.push_back(without(step.id + 1, count));
    } else if (step.op == Op::alloc || step.op == Op::view || step.op == Op::image) {
      edits.push_back(stop_and_check(sequence, step, step.id));
    } else if (step.memory != 0) {
      edits.push_back(stop_and_check(sequence, step, step.memory));
    }
    if (has_field(step.op, "blocking")) edits.push_back(for_steps([](Step& each) { each.blocking = 1; }, step.id));
    if (step.op != Op::view) continue;
    edits.push_back([view = step.id, parent = step.memory](Sequence& edited) {
      without(view, view)(edited);
      for (Step& each : edited.steps) {
        for (Id* id : {&each.memory, &each.source}) *id = *id == view ? parent : *id;
      }
    });
  }
  return edits;
}

void add_simplifications(const Step& step, Edits& edits) {
  const auto add = [&](std::function<void(Step&)> change) { edits.push_back(for_steps(std::move(change), step.id)); };
  for (const Field& field : numeric_fields()) {
    const auto member = field.member;
    if (step.*member == 0 || member == &Step::memory || member == &Step::key || member == &Step::blocking) continue;
    if (member == &Step::size || member == &Step::again || member == &Step::pad) {
      for (const Number smaller : {Number{64}, step.*member / 16, step.*member / 2})
        add([=](Step& each) { each.*member = std::min(each.*member, smaller); });
    }
    add([=](Step& each) {
      each.*member = member == &Step::pattern || member == &Step::rows || member == &Step::slices ? 1 : 0;
    });
  }
  if (step.mode != Mode::none) add([](Step& each) { each.mode = Mode::none; });
  if (step.op == Op::alloc && step.kind != &host_kind) {
    for (const Kind* kind : kinds_named({"buffer", "svm_coarse"})) {
      add([=](Step& each) {
        each.kind = kind;
        each.align = each.skew = 0;
      });
    }
  }
  if (!step.after.empty()) add([](Step& each) { each.after.clear(); });
  for (const Id id : step.list) add([=](Step& each) { std::erase(each.list, id); });
}

Edits simplifications(const Sequence& sequence) {
  Edits edits{[](Sequence& edited) { edited.rounds = 1; },
              [](Sequence& edited) { edited.threads = std::min<Number>(edited.threads, 2); }};
  for (const Step& step : sequence.steps) {
    edits.push_back(without(step.id, step.id));
    add_simplifications(step, edits);
  }
  return edits;
}

struct Candidate {
  Sequence sequence;
  Edit edit;
};

// Those of the edits that make `base` simpler than `rival` and keep the failure, the best first.
std::vector<Candidate> survivors(const Sequence& base, const Sequence& rival, const Edits& edits,
                                 const Features& features, const Oracle& oracle) {
  std::multimap<decltype(cost_of(base)), Candidate> by_cost;
  std::set<std::string> seen;
  for (const Edit& edit : edits) {
    Sequence edited = base;
    edit(edited);
    edited = mended(edited, features);
    const auto cost = cost_of(edited);
    if (!edited.steps.empty() && cost < cost_of(rival) && seen.insert(to_text(edited)).second)
      by_cost.emplace(cost, Candidate{edited, edit});
  }
  std::vector<Sequence> sequences;
  sequences.reserve(by_cost.size());
  for (const auto& [cost, candidate] : by_cost) sequences.push_back(candidate.sequence);
  std::vector<Candidate> kept;
  auto candidate = by_cost.begin();
  for (const bool failed : sequences.empty() ? std::vector<bool>{} : oracle(sequences)) {
    if (failed) kept.push_back(candidate->second);
    ++candidate;
  }
  return kept;
}

Sequence descend(Sequence best, Edits (*propose)(const Sequence&), const Features& features, const Oracle& oracle) {
  best = renumbered(best);
  while (true) {
    const std::vector<Candidate> kept = survivors(best, best, propose(best), features, oracle);
    if (kept.empty()) return best;
    Edits together;
    for (std::size_t count = 2; count <= kept.size(); ++count) {
      together.push_back([&kept, count](Sequence& edited) {
        for (std::size_t i = 0; i < count; ++i) kept[i].edit(edited);
      });
    }
    const std::vector<Candidate> better = survivors(best, kept[0].sequence, together, features, oracle);
    best = (better.empty() ? kept : better)[0].sequence;
  }
}

}  // namespace

Sequence shorten(Sequence failing, const Features& features, const Oracle& oracle) {
  const auto is_large = [](const Step& step) { return step.size >= 1 << 20; };
  if (std::any_of(failing.steps.begin(), failing.steps.end(), is_large))
    failing = descend(failing, scalings, features, oracle);
  return descend(std::move(failing), shortenings, features, oracle);
}

Sequence simplify(Sequence failing, const Features& features, const Oracle& oracle) {
  return descend(std::move(failing), simplifications, features, oracle);
}

}  // namespace svmcheck::explore
