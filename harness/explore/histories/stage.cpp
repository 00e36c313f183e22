#include "harness/explore/histories/stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace svmcheck::explore {
namespace {

constexpr const char* way_names[] = {"write",
                                     "write_rect",
                                     "copy_in",
                                     "copy_rect_in",
                                     "fill",
                                     "zero_fill",
                                     "map_write",
                                     "map_invalidate",
                                     "kernel_write",
                                     "store",
                                     "read",
                                     "read_rect",
                                     "read_in_place",
                                     "copy_out",
                                     "copy_rect_out",
                                     "map_read",
                                     "map_read_write",
                                     "kernel_read",
                                     "look",
                                     "migrate",
                                     "migrate_to_host",
                                     "discard",
                                     "hand_over",
                                     "new_sub_buffer",
                                     "set_argument",
                                     "other_memory_freed",
                                     "finish"};
constexpr const char* alias_names[] = {"whole", "buffer", "sub_buffer", "sibling", "image", "link", "twin"};

// Of the memory at the other end of copies.
constexpr Number partner_half = 5 * stage_page;

bool has_alias(const Kind* kind, Alias alias) {
  const bool plain_buffer = is_buffer(kind) && !kind->has(trait::unaligned);
  switch (alias) {
    case Alias::buffer:
      return is_coarse(kind);
    case Alias::sub_buffer:
    case Alias::sibling:
      return plain_buffer || is_coarse(kind);
    case Alias::image:
      return plain_buffer && !has_address(kind);
    case Alias::link:
      return has_address(kind);
    default:
      return true;
  }
}

bool has_way(const Kind* kind, Alias alias, Way way) {
  if (alias == Alias::link) return way == Way::kernel_write;
  const bool itself = alias == Alias::whole || alias == Alias::twin;
  const bool buffer = is_buffer(kind) || !itself;
  switch (way) {
    case Way::write_rect:
    case Way::copy_rect_in:
    case Way::read_rect:
    case Way::copy_rect_out:
      return buffer && alias != Alias::image;
    case Way::fill:
    case Way::zero_fill:
      return kind->has(trait::fills);
    case Way::map_write:
    case Way::map_invalidate:
    case Way::map_read:
    case Way::map_read_write:
      return kind->has(trait::maps);
    case Way::store:
    case Way::look:
      return is_direct(kind);
    case Way::read_in_place:
      return itself && kind->has(trait::host_ptr);
    case Way::migrate:
    case Way::discard:
      return itself && kind->has(trait::migrates) && !is_usm(kind);
    case Way::migrate_to_host:
      return itself && kind->has(trait::migrates);
    case Way::hand_over:
      return itself && is_svm(kind);
    case Way::new_sub_buffer:
      return itself && buffer;
    case Way::other_memory_freed:
      return itself && !is_plain(kind);
    case Way::set_argument:
    case Way::finish:
      return itself;
    default:
      return true;
  }
}

// Turns the `size` bytes from `x` on into an origin within four rows to a slice.
void place_rows(Number pitch, Number& x, Number& y, Number& z) {
  z = x / (4 * pitch);
  y = x / pitch % 4;
  x %= pitch;
}

}  // namespace

std::string name_of(Way way) { return way_names[static_cast<int>(way)]; }
std::string name_of(Alias alias) { return alias_names[static_cast<int>(alias)]; }

std::vector<Way> ways_of(const Kind* kind, Alias alias, Way first, Way last) {
  std::vector<Way> ways;
  for (int way = static_cast<int>(first); way <= static_cast<int>(last) && has_alias(kind, alias); ++way) {
    if (has_way(kind, alias, static_cast<Way>(way))) ways.push_back(static_cast<Way>(way));
  }
  return ways;
}

std::string Script::acts_up_to(Id step) const {
  std::string text;
  auto act = acts.upper_bound(step);
  for (int count = 0; count < 4 && act != acts.begin(); ++count) {
    --act;
    text.insert(0, fmt::format("\n  from step {}: {}", act->first, act->second));
  }
  return text;
}

// The step's label, or 0 if it is not legal. Odd labels are left for the waits that it needs.
Id Stage::add(Step step) {
  step.id = last_id_ += 2;
  if (append_in_order(model_, script_.sequence.steps, step)) return step.id;
  if (model_.timeline().latch_shut() && step.op != Op::open && add({.op = Op::open, .mode = Mode::at_once}) != 0)
    return add(step);
  script_.whole = false;
  return 0;
}

Id Stage::allocate(const Kind* kind, Number size, Mode flags) {
  Step step{.op = Op::alloc, .kind = kind, .mode = flags, .size = size * scale_, .key = fresh_key()};
  if (kind->has(trait::host_ptr)) step.align = stage_page;
  if (kind->has(trait::unaligned)) {
    step.kind = &kind_named("use_host_ptr");
    step.skew = 4;
  }
  return add(step);
}

void Stage::set(const std::vector<Alias>& aliases, Mode flags) {
  caption("the memory is made");
  host_ = allocate(&host_kind, 2 * partner_half);
  if (!is_buffer(kind_)) pointer_partner_ = allocate(kind_, 2 * partner_half);
  const auto is_view = [](Alias alias) { return between(alias, Alias::buffer, Alias::image); };
  if (is_buffer(kind_) || std::any_of(aliases.begin(), aliases.end(), is_view))
    buffer_partner_ = allocate(&kind_named("buffer"), 2 * partner_half);
  aliases_[Alias::whole] = allocate(kind_, everything.size, flags);
  for (const Alias alias : aliases) make_alias(alias);
}

void Stage::make_alias(Alias alias) {
  if (aliases_.contains(alias)) return;
  const auto view = [&](Alias of, Mode mode, Number offset, Number size) {
    make_alias(of);
    return add({.op = Op::view, .mode = mode, .memory = id_of(of), .offset = offset * scale_, .size = size * scale_});
  };
  const Alias parent = is_buffer(kind_) ? Alias::whole : Alias::buffer;
  Id id = 0;
  if (alias == Alias::twin) id = allocate(kind_, everything.size);
  if (alias == Alias::buffer) id = view(Alias::whole, Mode::none, 0, everything.size);
  if (alias == Alias::sub_buffer) id = view(parent, Mode::none, stage_page, 2 * stage_page);
  if (alias == Alias::sibling) id = view(parent, Mode::none, 0, 2 * stage_page + 512);
  if (alias == Alias::image) id = view(Alias::whole, Mode::image, 0, 3 * stage_page);
  if (alias == Alias::link) {
    id = id_of(Alias::whole);
    table_ = allocate(kind_, link_size);
    add({.op = Op::link, .memory = table_, .source = id, .source_offset = window.offset * scale_});
    if (is_usm(kind_)) add({.op = Op::allow, .kind = kind_});
    if (!is_usm(kind_) && kind_->has(trait::declared)) add({.op = Op::declare, .list = {id}});
  }
  aliases_[alias] = id;
}

Step Stage::step_for(const Act& act, Op op) const {
  const Extent& has = object(id_of(act.alias)).extent;
  const Number begin = std::max(act.where.offset * scale_, has.begin);
  const Number end = std::min((act.where.offset + act.where.size) * scale_, has.end);
  Step step{.op = op, .memory = id_of(act.alias), .offset = begin - has.begin, .size = end - begin};
  if (has_field(op, "key")) step.key = act.data;
  if (has_field(op, "queue")) step.queue = act.queue;
  if (has_field(op, "gated") && act.held) step.gated = 1;
  return step;
}

void Stage::settle() {
  if (model_.timeline().latch_shut()) add({.op = Op::open, .mode = Mode::at_once});
  for (const Step& step : std::exchange(unobserved_, {})) add(step);
}

void Stage::play(Act act) {
  if (id_of(act.alias) == 0) return;
  if (act.data == 0) act.data = fresh_key();
  const Step part = step_for(act, Op::look);
  caption(fmt::format("{} of {}{}{}{}", name_of(act.way), name_of(act.alias),
                      act.way > Way::look || act.alias == Alias::link
                          ? ""
                          : fmt::format(", bytes {}..{}", part.offset, part.offset + part.size - 1),
                      act.queue != 0 ? fmt::format(", in queue {}", act.queue) : "",
                      act.held ? ", held by a user event" : ""));
  const Id partner = partner_of(part.memory);
  switch (act.way) {
    case Way::write:
    case Way::read:
      return transfer(act, Op::copy, host_, act.way == Way::write);
    case Way::write_rect:
    case Way::read_rect:
      return transfer(act, Op::rect, host_, act.way == Way::write_rect);
    case Way::copy_in:
    case Way::copy_out:
      return transfer(act, Op::copy, partner, act.way == Way::copy_in);
    case Way::copy_rect_in:
    case Way::copy_rect_out:
      return transfer(act, Op::rect, partner, act.way == Way::copy_rect_in);
    case Way::kernel_read:
      return transfer(act, Op::mix, partner, false);
    case Way::fill:
    case Way::zero_fill:
      return fill(act);
    case Way::map_write:
      return map(act, Mode::write);
    case Way::map_invalidate:
      return map(act, Mode::invalidate);
    case Way::map_read:
      return map(act, Mode::read);
    case Way::map_read_write:
      return map(act, Mode::read_write);
    case Way::kernel_write:
      return launch(act);
    case Way::store:
    case Way::look:
      add(step_for(act, act.way == Way::store ? Op::store : Op::look));
      return;
    case Way::read_in_place: {
      Step step = step_for(act, Op::check);
      step.mode = Mode::in_place;
      step.gated = 0;
      add(step);
      return;
    }
    default:
      return come_between(act);
  }
}

void Stage::transfer(const Act& act, Op op, Id other, bool inward) {
  const bool blocks = act.blocking && !act.held && other == host_;
  if (blocks && op == Op::copy && !inward) {
    add(step_for(act, Op::check));
    return;
  }
  Step step = step_for(act, op);
  step.blocking = blocks ? 1 : 0;
  step.source = other;
  step.source_offset = (inward ? 0 : partner_half * scale_) + act.data % 251 * 16;
  const Step result{.op = is_direct(object(other).kind) ? Op::look : Op::check,
                    .memory = other,
                    .offset = step.source_offset,
                    .size = step.size};
  if (op == Op::rect) {
    step.rows = 4;
    step.slices = 1;
    step.source_row_pitch = step.size / 4;
    step.row_pitch = step.source_row_pitch - act.shape;
    step.size = step.source_row_pitch * 3 / 4;
    place_rows(step.row_pitch, step.offset, step.y, step.z);
    place_rows(step.source_row_pitch, step.source_offset, step.source_y, step.source_z);
  }
  if (op == Op::mix) {
    step.mode = Mode::overwrite;
    step.kernel = 2 + act.shape;
    step.keep = 1;
  }
  if (!inward) {
    for (const auto& [ours, theirs] : {std::pair(&Step::memory, &Step::source),
                                       {&Step::offset, &Step::source_offset},
                                       {&Step::y, &Step::source_y},
                                       {&Step::z, &Step::source_z},
                                       {&Step::row_pitch, &Step::source_row_pitch}})
      std::swap(step.*ours, step.*theirs);
  }
  if (add(step) == 0 || inward) return;
  if (act.unobserved || model_.timeline().latch_shut())
    unobserved_.push_back(result);
  else
    add(result);
}

void Stage::fill(const Act& act) {
  Step step = step_for(act, Op::fill);
  step.mode = act.way == Way::zero_fill ? Mode::zero : act.shape == 2 ? Mode::other_end : Mode::none;
  step.pattern = std::min<Number>(object(step.memory).alignment, 16);
  if (act.shape == 1 && act.alias != Alias::image) step.pattern /= 2;
  add(step);
}

// Only the unmap can be held, since the host works in between.
void Stage::map(const Act& act, Mode mode) {
  Step step = step_for(act, Op::map);
  step.mode = mode;
  step.gated = 0;
  step.blocking = act.blocking ? 1 : 0;
  const Id mapped = add(step);
  if (mapped == 0) return;
  if (mode != Mode::invalidate) add({.op = Op::look, .memory = mapped, .size = step.size});
  // What the host leaves alone must stay as it is.
  const Number margin = mode == Mode::write ? step.size / 4 : 0;
  if (mode == Mode::write || mode == Mode::invalidate)
    add({.op = Op::store, .memory = mapped, .offset = margin, .size = step.size - 2 * margin, .key = act.data});
  add({.op = Op::unmap, .memory = mapped, .queue = act.queue, .gated = act.held ? 1U : 0U});
}

void Stage::launch(const Act& act) {
  Step step = step_for(act, Op::mix);
  step.keep = 1;
  step.kernel = act.shape;
  if (act.alias == Alias::image) step.mode = Mode::overwrite;
  if (act.alias == Alias::link) {
    step.op = Op::chase;
    step.memory = table_;
    step.offset = step.kernel = 0;
    step.hops = 1;
    step.size = std::min(step.size, window.size * scale_);
  }
  add(step);
}

void Stage::come_between(const Act& act) {
  const Id id = id_of(act.alias);
  Step command{.op = Op::migrate, .queue = act.queue, .gated = act.held ? 1U : 0U, .list = {id}};
  Id passing = 0;
  switch (act.way) {
    case Way::migrate_to_host:
      command.mode = Mode::to_host;
      command.size = is_usm(kind_) ? object(id).size() : 0;
      break;
    case Way::discard:
      command.mode = Mode::discard;
      command.key = act.data;
      break;
    case Way::hand_over:
      command.op = Op::hand_over;
      break;
    case Way::new_sub_buffer:
      passing = add({.op = Op::view, .memory = id, .offset = stage_page * scale_, .size = stage_page * scale_});
      command = {.op = Op::free, .memory = passing};
      break;
    case Way::other_memory_freed:
      passing = allocate(kind_, everything.size);
      command = {.op = Op::free, .memory = passing};
      break;
    case Way::set_argument:
      command = {.op = Op::mix, .mode = Mode::unlaunched, .memory = id, .size = 1, .kernel = mixer_slots - 1};
      break;
    case Way::finish:
      command = {.op = Op::finish, .queue = act.queue};
      break;
    default:
      break;
  }
  if (command.op != Op::free || passing != 0) add(command);
}

Script Stage::script() {
  settle();
  for (const Alias alias : {Alias::whole, Alias::twin}) {
    if (aliases_.contains(alias)) play({.way = Way::read, .alias = alias, .blocking = true});
  }
  script_.sequence = renumbered(std::move(script_.sequence));
  return std::move(script_);
}

}  // namespace svmcheck::explore
