#include "harness/explore/generator.hpp"

#include <functional>

#include "harness/explore/dice.hpp"
#include "harness/explore/model.hpp"

namespace svmcheck::explore {
namespace {

constexpr Number kib = 1024;
constexpr Number mib = kib * kib;

struct Span {
  Number offset;
  Number size;
};

// Each sequence draws a few kinds of memory, a few kinds of move and a manner of its own. That reaches deep
// combinations far sooner than drawing from everything at each step. Moves only propose: the model has the last word.
class Generator {
 public:
  Generator(const Features& features, Number seed, Number index)
      : features_(features), model_(features), dice_(seed, index), wide_(index >= settled_sequences) {
    scale_ = dice_.one_of<Number>(
        {256, 256, 4 * kib, 4 * kib, 4 * kib, 8 * kib, 8 * kib, 16 * kib, 64 * kib, 64 * kib, 128 * kib, 256 * kib});
    if (dice_.percent(7)) scale_ = dice_.one_of({mib, mib, mib, 2 * mib});
    // The few that cost a hundred times more come at fixed places, so that every short search has its share.
    const Number period = index < 600 ? 100 : 400;
    if (index % period == 50) scale_ = dice_.one_of({4 * mib, 4 * mib, 8 * mib, 16 * mib});
    if (index % period == 99) scale_ = 32 * mib;
    scale_ = std::min(scale_, features.max_allocation / 4);
    queues_ = dice_.one_of<Number>({1, 1, 2, 2, 3, 3});
    if (!features.out_of_order) queues_ = std::min(queues_, out_of_order_queue);
    blocking_ = dice_.one_of<Number>({10, 50, 90});
    gating_ = dice_.one_of<Number>({0, 0, 15, 40});
    threading_ = dice_.one_of<Number>({0, 0, 0, 0, 30});
    repeating_ = scale_ <= 8 * kib && dice_.percent(18) ? 20 : 0;
    if (scale_ <= 64 * kib && sometimes(7)) {
      threads_ = dice_.one_of<Number>({2, 3, 4});
      model_ = Model(features, threads_);
      gating_ = threading_ = 0;
    } else if (scale_ < 4 * mib && sometimes(14)) {
      context_ = features.second_device && dice_.percent(75) ? Mode::two_devices : Mode::none;
    }
    choose_kinds(index);
  }

  Sequence run() {
    if (scale_ >= 4 * mib) {
      bulk();
    } else {
      wander();
    }
    check_everything();
    return renumbered({steps_, 1, threads_});
  }

 private:
  using Move = void (Generator::*)();
  using Filter = std::function<bool(const Object&)>;

  void choose_kinds(Number index) {
    using enum Storage;
    std::vector<std::vector<Storage>> families{
        {buffer, copy_host_ptr, alloc_host_ptr, alloc_copy_host_ptr, use_host_ptr, use_host_ptr, device_address},
        {svm_coarse, svm_coarse, svm_coarse, svm_fine, svm_fine, svm_atomics, svm_system},
        {usm_host, usm_device, usm_shared}};
    for (auto& family : families) std::erase_if(family, [&](Storage kind) { return !features_.offers(kind); });
    std::vector<Storage> all;
    for (const auto& family : families) all.insert(all.end(), family.begin(), family.end());
    Number family = dice_.one_of<Number>({0, 0, 0, 1, 1, 1, 2, 3, 3, 4});
    if (scale_ >= 4 * mib) family = index / 100 % 3;
    if (family == 4) std::erase_if(all, [](Storage kind) { return !has_address(kind); });
    const std::vector<Storage>& pool = family < 3 ? families[family] : all;
    for (Number count = dice_.from(family < 3 ? 1 : 3, 4); count > 0; --count)
      kinds_.push_back(dice_.one_of(pool.empty() ? families[0] : pool));
  }

  void wander() {
    std::vector<Move> all{&Generator::copy,      &Generator::transfer,    &Generator::rectangle,
                          &Generator::fill,      &Generator::migrate,     &Generator::map,
                          &Generator::map,       &Generator::mix,         &Generator::mix,
                          &Generator::chase,     &Generator::chase,       &Generator::view,
                          &Generator::release,   &Generator::touch,       &Generator::update_atomically,
                          &Generator::hand_over, &Generator::synchronize, &Generator::work_behind_gate};
    if (wide_) {
      all.insert(all.end(), {&Generator::use_image, &Generator::stage_through_map, &Generator::relaunch,
                             &Generator::sum_records, &Generator::release_in_use, &Generator::stream});
    }
    std::vector<Move> moves{&Generator::check};
    for (Number count = dice_.from(3, 9); count > 0; --count) moves.push_back(dice_.one_of(all));
    if (context_) change_context(moves);
    for (Number count = dice_.from(2, 4); count > 0; --count) allocate(dice_.one_of(kinds_));
    if (dice_.percent(40)) view();
    const Number length =
        steps_.size() + (scale_ >= mib ? dice_.from(6, 16) : dice_.one_of<Number>({12, 24, 24, 40, 80}));
    for (Number tries = 0; steps_.size() < length && tries < 2 * length; ++tries) {
      (this->*dice_.one_of(moves))();
      if (dice_.percent(25)) open_gate();
      if (dice_.percent(35)) unmap_one();
    }
  }

  // What the driver keeps of a first context should not matter in a second.
  void change_context(const std::vector<Move>& moves) {
    if (context_ == Mode::none || dice_.percent(20)) {
      allocate(dice_.one_of(kinds_));
      for (Number count = dice_.below(4); count > 0; --count) (this->*dice_.one_of(moves))();
      settle();
    }
    if (add({.op = Op::context, .mode = context_.value_or(Mode::none)}) == 0 || context_ == Mode::none) return;
    two_devices_ = true;
    std::replace(kinds_.begin(), kinds_.end(), Storage::device_address, Storage::buffer);
    std::replace_if(kinds_.begin(), kinds_.end(), is_usm, features_.svm_coarse ? Storage::svm_coarse : Storage::buffer);
  }

  // Few steps, each over nearly all of much memory.
  void bulk() {
    blocking_ = 50;
    const Id first = allocate(kinds_.front());
    const Id second = allocate(kinds_.back());
    if (first == 0 || second == 0) return wander();
    for (const Move move : {&Generator::fill, &Generator::map, &Generator::mix}) {
      if (dice_.percent(30)) (this->*move)();
      while (!model_.mappings().empty() && unmap_one()) continue;
    }
    copy_between(first, second);
  }

  const Object& object(Id id) const { return model_.objects().at(id); }

  // 0 when there is none. It leans toward the memory last used, since faults come from what follows what.
  Id pick(const Filter& fits, bool image = false) {
    std::vector<Id> ids;
    for (const auto& [id, memory] : model_.objects()) {
      if (memory.live && (memory.kind == Storage::image) == image && fits(memory))
        ids.insert(ids.end(), memory.extent.root == recent_ ? 2 : 1, id);
    }
    if (ids.empty()) return 0;
    const Id id = dice_.one_of(ids);
    recent_ = object(id).extent.root;
    return id;
  }
  Id pick_kind(bool (*fits)(Storage)) {
    return pick([&](const Object& memory) { return fits(memory.kind); });
  }
  Id pick_shared() {
    return pick([](const Object& memory) { return memory.kind != Storage::host; });
  }

  Number length_within(Number most) {
    if (scale_ >= 4 * mib || dice_.percent(35))
      return most - (dice_.percent(50) ? 0 : dice_.edgy(std::min(most - 1, 4 * kib)));
    return std::max<Number>(dice_.edgy(most), 1);
  }
  Number offset_within(Number slack) {
    return dice_.percent(40) ? dice_.one_of<Number>({0, slack}) : dice_.edgy(slack);
  }
  Span span_within(Number whole) {
    const Number size = length_within(whole);
    return {offset_within(whole - size), size};
  }
  Number key() { return dice_.from(1, 9999); }
  Number flag(Number chance) { return dice_.percent(chance) ? 1 : 0; }
  // For the choices that the settled sequences never make: there it does not even roll.
  bool sometimes(Number chance) { return wide_ && dice_.percent(chance); }
  Number any_queue() { return two_devices_ && dice_.percent(45) ? second_device_queue : dice_.below(queues_); }

  // The step's label, or 0 if it is not legal now.
  Id add(Step step) {
    if (steps_.size() + 2 > most_steps) return 0;
    step.id = next_id_ += 2;
    if (has_field(step.op, "thread")) step.thread = flag(threading_);
    return append_in_order(model_, steps_, step) ? step.id : 0;
  }

  Id enqueue(Step step) {
    step.queue = any_queue();
    if (step.op == Op::unmap && two_devices_) {
      const bool second = model_.mappings().at(step.memory).queue == second_device_queue;
      step.queue = second ? second_device_queue : step.queue % second_device_queue;
    }
    if (step.queue == out_of_order_queue && (step.pieces > 0 || step.mode == Mode::discard)) step.queue = 0;
    if (has_field(step.op, "gated") && step.gated == 0) step.gated = flag(gating_);
    if (has_field(step.op, "blocking") && step.gated == 0 && !model_.timeline().gate_shut())
      step.blocking = flag(blocking_);
    if (has_field(step.op, "again") && step.pieces + step.again == 0 &&
        dice_.percent(step.op == Op::map ? 2 * repeating_ : repeating_)) {
      step.again = dice_.one_of<Number>({1, 2, 8, 16, 32, 64, 64, 128, 128, 256});
      if (step.queue == out_of_order_queue) step.queue = 0;
      if (step.op == Op::map) step.blocking = 1;
    }
    // Events that do not matter come first, so that a wait list that is cut short loses one that does.
    const auto& commands = model_.timeline().commands();
    for (Number count = dice_.percent(20) ? dice_.one_of<Number>({1, 1, 2, 4, 8}) : 0; count > 0 && !commands.empty();
         --count) {
      const Id id = commands[dice_.below(commands.size())].id;
      if (std::find(step.after.begin(), step.after.end(), id) == step.after.end()) step.after.push_back(id);
    }
    if (const Id id = add(step)) return id;
    if (step.blocking + step.again + step.gated == 0) return 0;
    step.blocking = step.again = step.gated = 0;
    return add(step);
  }

  void open_gate() {
    if (model_.timeline().gate_shut()) add({.op = Op::open});
  }

  Id allocate(Storage kind, Number size = 0) {
    open_gate();
    Step step{.op = Op::alloc, .kind = kind, .size = size, .key = key()};
    if (size == 0) {
      step.size =
          scale_ + (dice_.percent(25) && scale_ < 4 * mib ? 0 : dice_.edgy(std::min(scale_ + scale_ / 2, mib / 2)));
      if (scale_ >= 4 * mib)
        step.size += 8 * kib;
      else if (dice_.percent(12))
        step.size = 1 + dice_.edgy(scale_);
    }
    if (is_plain(kind) || takes_host_ptr(kind)) {
      step.align = dice_.one_of<Number>({0, 4096});
      if (dice_.percent(50)) step.skew = dice_.one_of<Number>({1, 1, 2, 3, 4, 8, 16, 32, 63, 64});
    } else if (!is_buffer(kind) && dice_.percent(35)) {
      step.align = dice_.one_of<Number>({1, 4, 8, 16, 32, 64, 128, 128});
    }
    if (size == 0 && scale_ < 4 * mib && (is_buffer(kind) || is_svm(kind)) &&
        dice_.percent(takes_host_ptr(kind) ? 25 : 10))
      step.mode = dice_.among(Mode::read_only, takes_host_ptr(kind) ? Mode::host_no_access : Mode::write_only);
    if (is_buffer(kind) && features_.opencl_3_0 && sometimes(15)) step.properties = 1;
    if (kind == Storage::host && sometimes(12)) step.mode = Mode::read_only;
    return add(step);
  }

  Id host_memory() {
    const Id id = pick([](const Object& memory) { return memory.kind == Storage::host; });
    return id != 0 && (model_.timeline().gate_shut() || dice_.percent(85)) ? id : allocate(Storage::host);
  }

  void view() {
    const Id parent = pick([](const Object& memory) {
      return memory.kind == Storage::svm_coarse || (is_buffer(memory.kind) && !memory.sub_buffer);
    });
    if (parent == 0) return;
    const Number whole = object(parent).size();
    const Number unit = features_.base_alignment;
    const Number origin = is_buffer(object(parent).kind) ? dice_.edgy(whole - 1) / unit * unit : 0;
    add({.op = Op::view, .memory = parent, .offset = origin, .size = length_within(whole - origin)});
  }

  void release() {
    const Id id = pick([](const Object& memory) { return !is_plain(memory.kind); });
    if (id == 0) return;
    open_gate();
    if (is_svm(object(id).kind) && sometimes(15)) add({.op = Op::free});
    const bool by_command = is_svm(object(id).kind) && dice_.percent(50);
    const Id freed = by_command ? enqueue({.op = Op::free, .mode = Mode::enqueued, .memory = id})
                                : add({.op = Op::free, .memory = id});
    // The same size is the likeliest to get the same address, and with it whatever the driver still remembers.
    const Number size = dice_.percent(50) ? object(id).size() : 0;
    if (freed != 0 && object(id).extent.root == id) allocate(dice_.one_of(kinds_), size);
  }

  // A command keeps a buffer alive. Other work stands in front of it, so that it is still to run at the release.
  void release_in_use() {
    const Id id = pick_kind(is_buffer);
    const Id other = pick([&](const Object& memory) {
      return id != 0 && is_buffer(memory.kind) && memory.extent.root != object(id).extent.root;
    });
    Step step{.op = Op::copy, .memory = other, .source = id};
    if (other == 0 || scale_ > 64 * kib || !choose_ranges(step)) return;
    open_gate();
    add({.op = Op::mix,
         .mode = Mode::overwrite,
         .memory = other,
         .size = object(other).size(),
         .key = key(),
         .again = 64});
    if (add(step) != 0 && add({.op = Op::free, .memory = id}) != 0) allocate(dice_.one_of(kinds_));
  }

  std::vector<Id> several(const Filter& fits, Number most) {
    std::vector<Id> ids;
    for (Number count = dice_.from(1, most); count > 0; --count) {
      const Id id = pick([&](const Object& memory) {
        return fits(memory) && std::none_of(ids.begin(), ids.end(),
                                            [&](Id other) { return object(other).extent.overlaps(memory.extent); });
      });
      if (id != 0) ids.push_back(id);
    }
    return ids;
  }

  void hand_over() {
    enqueue({.op = Op::hand_over, .list = several([](const Object& memory) { return is_svm(memory.kind); }, 3)});
  }

  void migrate() {
    const Id first = pick_shared();
    if (first == 0) return;
    const Storage kind = object(first).kind;
    if (sometimes(25) && enqueue({.op = Op::migrate, .mode = Mode::discard, .key = key(), .list = {first}}) != 0)
      return;
    Step step{
        .op = Op::migrate, .mode = is_usm(kind) || dice_.percent(50) ? Mode::to_host : Mode::none, .list = {first}};
    if (!is_usm(kind))
      step.list = several([&](const Object& memory) { return (is_buffer(kind) ? is_buffer : is_svm)(memory.kind); }, 3);
    if (!step.list.empty() && !is_buffer(kind) && (is_usm(kind) || dice_.percent(60))) {
      const Span span = span_within(object(step.list[0]).size());
      step.offset = is_usm(kind) ? 0 : span.offset;
      step.size = span.size;
    }
    enqueue(step);
  }

  // Gives a step two ranges of one size, which do not overlap.
  bool choose_ranges(Step& step) {
    const Number target = object(step.memory).size();
    const Number source = object(step.source).size();
    const bool same = step.memory == step.source;
    if (same && target < 2) return false;
    step.size = length_within(same ? target / 2 : std::min(target, source));
    step.offset = offset_within(target - step.size * (same ? 2 : 1));
    const Number least = same ? step.offset + step.size : 0;
    step.source_offset = least + offset_within(source - step.size - least);
    if (same && dice_.percent(50)) std::swap(step.offset, step.source_offset);
    return true;
  }

  void copy_between(Id target, Id source) {
    Step step{.op = Op::copy, .memory = target, .source = source};
    if (target == 0 || source == 0 || !choose_ranges(step) || enqueue(step) == 0) return;
    // The host uses its memory the moment that it may, which shows a call that returns too early.
    if (is_direct(object(source).kind) && dice_.percent(30)) touch_memory(source, true);
    if (is_direct(object(target).kind) && dice_.percent(40)) touch_memory(target, false);
  }

  void copy() {
    const Id target = pick_shared();
    copy_between(target, pick_shared());
  }

  void transfer() {
    const Id host = host_memory();
    const Id other = dice_.percent(12) ? host_memory() : pick_shared();
    if (dice_.percent(50))
      copy_between(host, other);
    else
      copy_between(other, host);
  }

  // Many small commands in a row, none of which makes up for the loss of another.
  void stream() {
    Step step{.op = Op::copy, .memory = pick_shared()};
    step.source = dice_.percent(60) ? host_memory() : pick_shared();
    if (dice_.percent(35)) std::swap(step.memory, step.source);
    if (step.memory == 0 || step.source == 0 || !choose_ranges(step)) return;
    step.pieces = std::min(step.size, dice_.one_of<Number>({2, 3, 9, 17, 33, 65, 130, 260}));
    step.size -= step.size % step.pieces;
    if (dice_.percent(25))
      step = {.op = Op::fill,
              .memory = step.memory,
              .offset = step.offset,
              .size = step.size,
              .key = key(),
              .pattern = 1,
              .pieces = step.pieces};
    enqueue(step);
  }

  void stage_through_map() {
    Step mapping = ranged(Op::map, pick_kind(is_buffer));
    mapping.mode = dice_.among(Mode::read, Mode::read_write);
    const Id mapped = enqueue(mapping);
    for (Number count = dice_.from(1, 2); count > 0 && mapped != 0; --count) {
      const Id other = pick([&](const Object& memory) {
        return (is_buffer(memory.kind) || is_svm(memory.kind)) &&
               memory.extent.root != object(mapping.memory).extent.root;
      });
      if (other == 0) return;
      Step step{.op = Op::copy, .memory = other, .source = mapped};
      step.size = length_within(std::min(mapping.size, object(other).size()));
      step.offset = offset_within(object(other).size() - step.size);
      step.source_offset = dice_.percent(50) ? 0 : offset_within(mapping.size - step.size);
      if (mapping.mode != Mode::read && dice_.percent(60)) {
        std::swap(step.memory, step.source);
        std::swap(step.offset, step.source_offset);
      }
      open_gate();
      enqueue(step);
    }
  }

  // Pitches of host memory for the step's pixels.
  void pad_pixels(Step& step, bool three_dimensions) {
    if (dice_.percent(65)) step.row_pitch = (step.size + dice_.edgy(step.size / 2 + 8)) * pixel_size;
    if (three_dimensions && dice_.percent(60))
      step.slice_pitch = std::max(step.row_pitch, step.size * pixel_size) * (step.rows + dice_.below(3));
  }

  Id make_image() {
    open_gate();
    const Id parent = dice_.percent(30) ? pick_kind(is_buffer) : 0;
    if (parent != 0) {
      const Number width = length_within(std::clamp<Number>(object(parent).size() / pixel_size, 1, 2048));
      if (const Id id = add({.op = Op::image, .memory = parent, .size = width, .rows = 1, .slices = 1})) return id;
    }
    Step step{.op = Op::image,
              .kind = dice_.one_of(
                  {Storage::use_host_ptr, Storage::use_host_ptr, Storage::copy_host_ptr, Storage::alloc_copy_host_ptr}),
              .key = key(),
              .rows = dice_.one_of<Number>({1, 2, 3, 8, 17}),
              .slices = dice_.one_of<Number>({1, 1, 2, 5})};
    step.size = 1 + dice_.edgy(std::min<Number>(scale_ / (pixel_size * step.rows * step.slices), 2047));
    pad_pixels(step, step.slices > 1);
    return add(step);
  }

  Step whole_image(Op op, Id id) const {
    const Object& image = object(id);
    return {.op = op, .memory = id, .size = image.row_size() / pixel_size, .rows = image.rows, .slices = image.slices};
  }

  void use_image() {
    // PoCL crashes at the first map of an image on a sub-device. `multi.image_map` shows that; here it would end
    // every search for a first finding.
    if (!features_.images || two_devices_) return;
    Id id = pick([](const Object& /*image*/) { return true; }, true);
    if (id == 0 || dice_.percent(15)) id = make_image();
    if (id == 0) return;
    Step step = whole_image(dice_.one_of({Op::image_map, Op::image_copy}), id);
    for (const auto& [origin, length] :
         {std::pair(&step.offset, &step.size), {&step.y, &step.rows}, {&step.z, &step.slices}}) {
      const Span span = span_within(*length);
      *origin = span.offset;
      *length = span.size;
    }
    if (step.op == Op::image_map) {
      step.mode = dice_.among(Mode::read, Mode::invalidate);
      step.key = key();
      open_gate();
    } else {
      pad_pixels(step, object(id).slices > 1);
      step.source_offset = dice_.edgy(32) * pixel_size;
      const Number size = step.source_offset + host_box(step).length;
      step.source = pick([&](const Object& memory) {
        return memory.kind == Storage::host && memory.size() >= size && memory.alignment >= pixel_size;
      });
      if (step.source == 0) step.source = allocate(Storage::host, size);
      if (dice_.percent(50)) std::swap(step.memory, step.source);
    }
    enqueue(step);
    if (dice_.percent(8)) add({.op = Op::free, .memory = id});
  }

  // Places the step's region somewhere in `whole` bytes.
  void lay_out(const Step& step, Number whole, Number& x, Number& y, Number& z, Number& row_pitch,
               Number& slice_pitch) {
    for (int tries = 0; tries < 4; ++tries) {
      row_pitch = dice_.percent(30) ? 0 : step.size + dice_.edgy(step.size / 2 + 8);
      const Number row = row_pitch != 0 ? row_pitch : step.size;
      slice_pitch = dice_.percent(45) ? 0 : row * (step.rows + dice_.below(3));
      const Number slice = slice_pitch != 0 ? slice_pitch : row * step.rows;
      const Number length = (step.slices - 1) * slice + (step.rows - 1) * row + step.size;
      if (length > whole) continue;
      const Number start = offset_within(whole - length);
      z = std::min<Number>(start / slice, 4096);
      y = std::min<Number>((start - z * slice) / row, 4096);
      x = start - z * slice - y * row;
      return;
    }
    row_pitch = slice_pitch = 0;
  }

  void rectangle() {
    Step step{.op = Op::rect, .memory = pick_kind(is_buffer)};
    if (step.memory == 0) return;
    step.source = dice_.percent(35) ? pick_kind(is_buffer) : host_memory();
    if (step.source == 0) return;
    if (dice_.percent(50)) std::swap(step.memory, step.source);
    step.rows = dice_.one_of<Number>({1, 2, 3, 4, 7, 16, 33});
    step.slices = dice_.one_of<Number>({1, 1, 2, 3, 5});
    const Number room = std::min(object(step.memory).size(), object(step.source).size()) / (step.rows * step.slices);
    step.size = std::max<Number>(dice_.edgy(room * 2 / 3), 1);
    lay_out(step, object(step.memory).size(), step.offset, step.y, step.z, step.row_pitch, step.slice_pitch);
    lay_out(step, object(step.source).size(), step.source_offset, step.source_y, step.source_z, step.source_row_pitch,
            step.source_slice_pitch);
    if (step.memory == step.source) {
      step.source_row_pitch = step.row_pitch;
      step.source_slice_pitch = step.slice_pitch;
      step.offset = step.source_offset = step.y = step.source_y = step.z = step.source_z = 0;
      (dice_.percent(50) ? step.z : step.source_z) = step.slices;
    }
    if (enqueue(step) != 0 && is_direct(object(step.memory).kind) && dice_.percent(50))
      touch_memory(step.memory, false);
  }

  // A step over some of the memory, in whole units.
  Step ranged(Op op, Id id, Number unit = 1) {
    if (id == 0 || object(id).size() < unit) return {.op = op};
    const Span span = span_within(object(id).size());
    Step step{
        .op = op, .memory = id, .offset = span.offset / unit * unit, .size = std::max(span.size / unit * unit, unit)};
    if (has_field(op, "key")) step.key = key();
    return step;
  }

  void fill() {
    if (pattern_ == 0 || dice_.percent(60)) pattern_ = Number{1} << dice_.below(8);
    Step step = ranged(Op::fill, pick_shared(), pattern_);
    step.pattern = pattern_;
    enqueue(step);
  }

  void map() {
    Step step = ranged(Op::map, pick_kind([](Storage kind) { return is_buffer(kind) || is_svm(kind); }));
    for (Number count = dice_.one_of<Number>({1, 1, 2, 3}); count > 0 && step.memory != 0; --count) {
      step.mode = dice_.among(Mode::read, Mode::invalidate);
      const Id mapping = enqueue(step);
      if (mapping != 0 && dice_.percent(70)) use_mapping(mapping);
      // The next one starts where this one ends.
      step.offset += step.size;
      if (step.offset >= object(step.memory).size()) return;
      step.size = length_within(object(step.memory).size() - step.offset);
    }
  }

  void use_mapping(Id id) {
    const Mapping mapping = model_.mappings().at(id);
    const Number size = mapping.extent.end - mapping.extent.begin;
    if (!model_.timeline().is_complete(id)) open_gate();
    if (!mapping.undefined && (mapping.mode == Mode::read || dice_.percent(60)))
      add({.op = Op::look, .memory = id, .size = size});
    if (mapping.mode == Mode::read) return;
    const Span span = mapping.undefined ? Span{0, size} : span_within(size);
    add({.op = Op::store, .memory = id, .offset = span.offset, .size = span.size, .key = key()});
  }

  bool unmap_one() {
    if (model_.mappings().empty()) return false;
    const auto [id, mapping] = *std::next(model_.mappings().begin(), dice_.below(model_.mappings().size()));
    if (mapping.user != 0) open_gate();
    if (mapping.undefined || dice_.percent(35)) use_mapping(id);
    return enqueue({.op = Op::unmap, .memory = id}) != 0;
  }

  void touch_memory(Id id, bool writes) {
    if (id != 0) add(writes ? ranged(Op::store, id) : Step{.op = Op::look, .memory = id, .size = object(id).size()});
  }

  void touch() {
    const Id id = pick_kind(is_direct);
    touch_memory(id, dice_.percent(60));
  }

  void check() {
    Step step = ranged(Op::check, pick_shared());
    step.skew = dice_.one_of<Number>({0, 0, 0, 1, 4, 17, 64});
    if (step.memory != 0 && object(step.memory).kind == Storage::use_host_ptr && sometimes(30)) {
      step.mode = Mode::in_place;
      step.skew = 0;
    }
    enqueue(step);
  }

  Step mixing(Id target) {
    Step step = ranged(Op::mix, target);
    if (target == 0) return step;
    if (dice_.percent(55)) step.source = pick_shared();
    if (step.source != 0 && !choose_ranges(step)) step.source = 0;
    if (object(target).mode == Mode::write_only || dice_.percent(15)) step.mode = Mode::overwrite;
    step.kernel = flag(20);
    return step;
  }

  void mix() { enqueue(mixing(pick_shared())); }

  // A kernel's arguments last from one launch to the next, and a clone has them too.
  void relaunch() {
    const auto launches = [](const Step& step) { return step.op == Op::mix || step.op == Op::chase; };
    if (std::none_of(steps_.begin(), steps_.end(), launches)) return dice_.percent(50) ? chase() : mix();
    Step step = *std::find_if(steps_.rbegin(), steps_.rend(), launches);
    step.after.clear();
    step.gated = step.again = 0;
    step.keep = 1;
    if (dice_.percent(50)) step.key = key();
    const Number spare = dice_.below(kernel_slots);
    if (step.op == Op::chase && add({.op = Op::clone, .key = step.kernel, .kernel = spare}) != 0) step.kernel = spare;
    enqueue(step);
  }

  void sum_records() { enqueue(ranged(Op::records, pick_shared(), record_size)); }

  // The host works on fine-grain memory while a kernel that uses it is held back: on its bytes, or just beside them.
  void work_behind_gate() {
    Step step = mixing(pick_kind(is_fine));
    step.gated = 1;
    if (enqueue(step) == 0) return;
    const Number end = step.offset + step.size;
    if (dice_.percent(50) && end < object(step.memory).size()) {
      add({.op = Op::store,
           .memory = step.memory,
           .offset = end,
           .size = length_within(object(step.memory).size() - end),
           .key = key()});
    } else {
      const Id id = step.source != 0 && dice_.percent(50) ? step.source : step.memory;
      touch_memory(id, dice_.percent(80));
    }
  }

  void update_atomically() {
    Step step = ranged(Op::atomic, pick_shared(), 8);
    step.mode = dice_.among(Mode::add, wide_ ? Mode::flag : Mode::contend);
    enqueue(step);
  }

  Place place_for_link() {
    const Id id = pick([](const Object& memory) { return has_address(memory.kind) && memory.size() >= 4 * link_size; });
    return {id, id == 0 ? 0 : offset_within(object(id).size() - link_size) / 8 * 8};
  }

  void lay_links() {
    Place from = place_for_link();
    for (Number count = dice_.from(1, 3); count > 0 && from.memory != 0; --count) {
      Place to = place_for_link();
      if (to.memory == from.memory) to = place_for_link();
      Step step{.op = Op::link,
                .memory = from.memory,
                .offset = from.offset,
                .source = to.memory,
                .source_offset = to.offset};
      if (dice_.percent(30)) step.mode = Mode::by_kernel;
      if (step.mode == Mode::none) open_gate();
      if (step.mode == Mode::none && is_direct(object(from.memory).kind))
        add(step);
      else
        enqueue(step);
      from = to;
    }
  }

  // Declares what `needed` is, with some of the rest of its family.
  void declare(Number kernel, const std::vector<Id>& needed, Storage kind) {
    if (kind == Storage::svm_system || (is_usm(kind) && dice_.percent(35))) {
      add({.op = Op::allow, .kind = kind, .kernel = kernel});
      return;
    }
    Step step{.op = Op::declare, .kernel = kernel};
    for (const auto& [id, memory] : model_.objects()) {
      const bool related = is_svm(kind)   ? is_svm(memory.kind)
                           : is_usm(kind) ? is_usm(memory.kind)
                                          : memory.kind == kind;
      if (!memory.live || !related ||
          (std::find(needed.begin(), needed.end(), id) == needed.end() && dice_.percent(60)))
        continue;
      step.list.insert(step.list.begin() + dice_.below(step.list.size() + 1), id);
    }
    if (is_svm(kind) && dice_.percent(30)) step.offset = dice_.edgy(scale_);
    if (is_svm(kind) && dice_.percent(30)) step.pad = dice_.one_of<Number>({8, 32, 128, 256, 1024, 2048, 4096});
    if (is_svm(kind) && sometimes(25)) step.edge = 1;
    add(step);
  }

  void chase() {
    if (model_.links().empty() || dice_.percent(20)) lay_links();
    if (model_.links().empty()) return;
    const Place head = std::next(model_.links().begin(), dice_.below(model_.links().size()))->first;
    const std::vector<Place> path = model_.path(head, dice_.from(1, 4));
    Number kernel = dice_.percent(70) ? kernel_ : dice_.below(kernel_slots);
    std::vector<Id> needed;
    for (const Place& place : path) {
      if (place.memory != head.memory) needed.push_back(place.memory);
    }
    const Storage first = object(head.memory).kind;
    if (sometimes(20)) add({.op = Op::forbid, .kind = is_usm(first) ? first : Storage::svm_system, .kernel = kernel});
    if (first == Storage::svm_system && !model_.reaches(kernel, head.memory)) declare(kernel, needed, first);
    for (const Id id : needed) {
      if (!model_.reaches(kernel, id)) declare(kernel, needed, object(id).kind);
    }
    // What should leave the declarations as they are: other exec info, another kernel's, and cloning.
    if (dice_.percent(25)) declare(kernel, needed, dice_.one_of(kinds_));
    if (dice_.percent(10)) declare(kernel, needed, dice_.one_of({Storage::svm_system, Storage::usm_shared}));
    if (dice_.percent(15)) declare((kernel + 1) % kernel_slots, {}, object(head.memory).kind);
    const Number spare = dice_.below(kernel_slots);
    if (dice_.percent(20) && add({.op = Op::clone, .key = kernel, .kernel = spare}) != 0) kernel = spare;
    kernel_ = kernel;
    Step step{.op = Op::chase,
              .memory = head.memory,
              .offset = head.offset,
              .key = key(),
              .hops = path.size() - 1,
              .kernel = kernel};
    if (step.hops > 1 && dice_.percent(25))
      step.mode = Mode::relink;
    else
      step.size = length_within(object(path.back().memory).size() - path.back().offset);
    enqueue(step);
  }

  void synchronize() {
    const Op op = dice_.one_of({Op::marker, Op::marker, Op::barrier, Op::finish});
    if (op == Op::finish) {
      add({.op = op, .queue = any_queue()});
    } else if (const Id id = enqueue({.op = op}); id != 0 && dice_.percent(50)) {
      add({.op = Op::wait, .after = {id}});
    }
  }

  void settle() {
    for (Number tries = 0; tries < most_steps && !model_.mappings().empty(); ++tries) unmap_one();
    open_gate();
  }

  void check_everything() {
    settle();
    gating_ = repeating_ = 0;
    // A copy, since the loop allocates.
    const std::map<Id, Object> objects = model_.objects();
    for (const auto& [id, memory] : objects) {
      if (!memory.live) continue;
      if (memory.kind == Storage::image) {
        Step step = whole_image(Op::image_map, id);
        step.mode = Mode::read;
        enqueue(step);
      } else if (is_direct(memory.kind) && (memory.kind == Storage::host || dice_.percent(70))) {
        touch_memory(id, false);
      } else if (enqueue({.op = Op::check, .memory = id, .size = memory.size()}) == 0) {
        const Id readable = allocate(Storage::buffer, memory.size());
        enqueue({.op = Op::copy, .memory = readable, .source = id, .size = memory.size()});
        enqueue({.op = Op::check, .memory = readable, .size = memory.size()});
      }
    }
  }

  const Features& features_;
  Model model_;
  Dice dice_;
  bool wide_;  // False in the settled sequences.
  Number threads_ = 1;
  std::optional<Mode> context_;  // That which the sequence is to change to.
  bool two_devices_ = false;
  std::vector<Step> steps_;
  std::vector<Storage> kinds_;
  Number scale_ = 0;
  Number queues_ = 1;
  Number blocking_ = 0, gating_ = 0, threading_ = 0, repeating_ = 0;  // Percentages.
  Id next_id_ = 0;
  Id recent_ = 0;
  Number pattern_ = 0;
  Number kernel_ = 0;
};

}  // namespace

Sequence generate(const Features& features, Number seed, Number index) {
  return Generator(features, seed, index).run();
}

}  // namespace svmcheck::explore
