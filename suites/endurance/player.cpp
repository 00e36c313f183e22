#include "suites/endurance/player.hpp"

#include <algorithm>
#include <future>

#include "suites/endurance/pixels.hpp"

namespace svmcheck::endurance {
namespace {

// Transfers may share an allocation where nothing says that the driver moves it as a whole.
Range scope_of(const Touch& touch) {
  const Kind& kind = touch.name.store.kind;
  const bool by_bytes = kind.has(trait::direct) != kind.has(trait::one_device);
  return by_bytes && !touch.whole_name ? touch.range : touch.name.scope();
}

// One command may use two names of a buffer only if they are sub-buffers that lie apart.
bool go_together(const Name& one, const Name& other) {
  if (&one.store != &other.store || (one.form == Form::pointer && other.form == Form::pointer)) return true;
  if (&one == &other) return one.form != Form::image;
  return one.form == Form::sub_buffer && other.form == Form::sub_buffer && !overlap(one.range, other.range);
}

Range whole_pixels(Range range) {
  return {range.offset / pixel_size * pixel_size, std::max(range.size / pixel_size, std::size_t{1}) * pixel_size};
}

}  // namespace

Player::Player(Case& test, const Setting& setting)
    : test_(test),
      setting_(setting),
      stock_(test, setting),
      lanes_(std::in_place, test, setting.has(feature::out_of_order)),
      ledger_(*lanes_),
      fresh_(test.random().next()),
      idle_(small_buffer(test, 4, CL_MEM_READ_ONLY)) {}

Player::~Player() {
  if (!lanes_) return;
  lanes_->finish();
  for (Store* store : stock_.all()) {
    for (const Store::Map& map : store->maps) map.name->calls->unmap({test_.queue()}, map.data);
    cl::api::clFinish(test_.queue());
    store->maps.clear();
    for (std::size_t i = store->names.size(); i-- > 0;) store->names.at(i).reset();
  }
}

void Player::play(const Step& step) {
  try {
    step.one_in(3, Dimension::thread) ? std::async(std::launch::async, [&] { act(step); }).get() : act(step);
  } catch (const cl::Refused&) {
    ledger_.tell();
    throw;
  }
  ledger_.collect();
}

void Player::conclude(const Step& step) {
  for (; !looks_.empty(); looks_.pop_back()) {
    lanes_->await(looks_.back(), step.lots(Dimension::join));
    ledger_.collect();
  }
  lanes_->let_go();
  lanes_->tidy();
}

void Player::close(const Step& step) {
  for (Store* store : stock_.all()) close_maps(step, *store);
  conclude(step);
  lanes_->finish();
  engines_ = {};
  tables_.clear();
  stock_.release_all();
  lanes_.reset();
  stock_.expect_deaths();
}

void Player::act(const Step& step) {
  const Act act = step.act();
  switch (act) {
    case Act::launch:
      return launch_plainly(step);
    case Act::close_maps:
      return close_maps(step, store_of(step, Dimension::memory));
    case Act::migrate:
    case Act::discard:
      return migrate(step, act == Act::discard);
    case Act::mark:
      return lanes_->mark(step);
    case Act::wait:
      return lanes_->wait(step);
    case Act::renew_memory:
      return renew_memory(step);
    case Act::renew_name:
      return renew_name(step);
    case Act::renew_kernel:
      return renew_kernel(step);
    case Act::renew_queue:
      return lanes_->renew(step);
    case Act::dismantle:
      return dismantle(step);
    case Act::retain:
      return retain(step);
    default:
      break;
  }

  const NameRef name = name_of(step);
  if (act == Act::copy || act == Act::copy_rectangle)
    return copy(step, ends_of(step, name, other_name_of(step), SIZE_MAX), act == Act::copy_rectangle);
  if (act == Act::launch_listed)
    return launch(step, ends_of(step, name, other_name_of(step), most_for_a_kernel), true, false);

  const bool by_kernel = (act == Act::read_by_kernel || act == Act::read_by_list) && name->lacks(CL_MEM_WRITE_ONLY);
  const Range range = range_of(step, *name, by_kernel ? most_for_a_kernel : SIZE_MAX);
  if (act == Act::open_map) {
    const auto flags = step.lots(Dimension::shape)
                           .among<cl_map_flags>({CL_MAP_READ, CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                                 CL_MAP_WRITE_INVALIDATE_REGION});
    open_map(step, name, range, flags);
  } else if (act < Act::read && (act == Act::fill || !name->host_writes())) {
    fill(step, *name, range);
  } else if (act == Act::host_write || (act == Act::host_read && name->host_reads())) {
    host_uses(step, name, range, act == Act::host_write);
  } else if (act < Act::read) {
    write(step, *name, range, act == Act::write_rectangle);
  } else if (act <= Act::read_rectangle && name->host_reads()) {
    read(step, *name, range, act == Act::read_rectangle);
  } else {
    const Ends ends{stock_.sink(*name), name, {0, range.size}, range};
    by_kernel ? launch(step, ends, act == Act::read_by_list, true) : copy(step, ends, false);
    read(step, *ends.to, ends.target, false);
  }
}

Store& Player::store_of(const Step& step, Dimension dimension) const {
  return stock_.store(step[dimension] % Stock::slots);
}

NameRef Player::name_of(const Step& step) {
  return stock_.name(store_of(step, Dimension::memory), step[Dimension::name]);
}

NameRef Player::other_name_of(const Step& step) {
  return stock_.name(store_of(step, Dimension::other_memory), step[Dimension::other_name]);
}

Range Player::range_of(const Step& step, const Name& name, std::size_t most) {
  Store& store = name.store;
  Range range = name.range;
  if (step.share.count > 0) {
    const Range wanted = draw_range(step.lots(Dimension::extent), Lots(0), range, range, most);
    range = share_of(range, step.share, wanted.size);
  } else if (!step.surveys) {
    range = draw_range(step.lots(Dimension::extent), step.lots(Dimension::position), range, store.last_used, most);
  } else if (range.size > most) {
    const std::size_t start = store.last_changed.offset - std::min(store.last_changed.offset, most / 4);
    range = {std::clamp(start, range.offset, range.end() - most), most};
  }
  if (name.form == Form::image) range = whole_pixels(range);
  if (!step.surveys) store.last_used = range;
  return range;
}

Player::Ends Player::ends_of(const Step& step, const NameRef& to, const NameRef& from, std::size_t most) {
  if (!go_together(*to, *from)) return {to, to, range_of(step, *to, most)};
  const bool pixels = to->form == Form::image || from->form == Form::image;
  most = std::min(most, &to->store == &from->store ? (from->range.size + 1) / 2 : from->range.size);
  Ends ends{to, from, range_of(step, *to, most)};
  if (pixels) ends.target = whole_pixels(ends.target);
  if (ends.target.size > from->range.size || ends.target.end() > to->range.end())
    return {to, to, range_of(step, *to, most)};
  Range source = draw_place(step.lots(Dimension::other_position), ends.target.size, from->range, from->store.last_used);
  if (pixels) source = whole_pixels(source);
  if (&to->store == &from->store && overlap(source, ends.target))
    source.offset =
        source.offset < from->range.end() - 2 * source.size ? from->range.end() - source.size : from->range.offset;
  if (&to->store != &from->store || !overlap(source, ends.target)) ends.source = from->store.last_used = source;
  return ends;
}

// Unmaps what is in the way, and returns the commands that must come first.
Marks Player::make_way(const Step& step, const Touch& touch) {
  Store& store = touch.name.store;
  close_maps(step, store, [&](const Store::Map& map) {
    if (touch.amid_maps) return false;
    const bool both_read =
        !touch.writes && map.flags == CL_MAP_READ && map.name.get() == &touch.name && touch.name.form != Form::pointer;
    return !both_read && overlap(map.name->scope(), touch.name.scope());
  });
  Marks earlier;
  std::erase_if(store.uses, [&](const Store::Use& use) { return lanes_->done(use.mark); });
  for (const Store::Use& use : store.uses) {
    if ((use.writes || touch.writes) && overlap(use.scope, scope_of(touch))) earlier.push_back(use.mark);
  }
  return earlier;
}

void Player::await_use(const Step& step, const Touch& touch) {
  for (Marks earlier = make_way(step, touch); !earlier.empty(); earlier.pop_back())
    lanes_->await(earlier.back(), step.lots(Dimension::join));
}

Mark Player::issue(const Step& step, const Touches& touches, Blocks blocks,
                   const std::function<const char*(cl::On)>& enqueue) {
  Marks earlier;
  for (const Touch& touch : touches) {
    for (const Mark mark : make_way(step, touch)) earlier.push_back(mark);
  }
  if (!step.one_in(4, Dimension::event)) std::ranges::reverse(earlier);
  const char* call = enqueue(lanes_->begin(step, earlier, blocks != Blocks::never));
  const Mark mark = lanes_->end(blocks != Blocks::maybe_early);
  for (const Touch& touch : touches) {
    const Range scope = scope_of(touch);
    // What comes after this command comes after those that it covers.
    std::erase_if(touch.name.store.uses, [&](const Store::Use& use) {
      return use.scope.offset >= scope.offset && use.scope.end() <= scope.end() &&
             (touch.writes || (!use.writes && use.mark.lane == mark.lane));
    });
    const bool indirect = touch.whole_name ? touch.range.size == 0 : touch.range.offset > 0;
    touch.name.store.uses.push_back({mark, scope, touch.writes, indirect});
    const bool has_source = touch.writes && !touches[0].writes && touches[0].range.size > 0;
    if (touch.range.size > 0) ledger_.note(call, touch, lanes_->manner(), has_source);
  }
  return mark;
}

// Of one name, or of two in one call. A migration of SVM may take a part.
void Player::migrate(const Step& step, bool discarding) {
  const NameRef name = name_of(step), other = other_name_of(step);
  const bool pointers = name->form == Form::pointer;
  const auto can_move = [&](const Name& each) {
    return each.store.kind.has(trait::migrates | trait::maps) && is_safe(each) &&
           (each.form == Form::pointer) == pointers;
  };
  if (!can_move(*name) || (pointers && test_.device().version < 210)) return;
  Lots lots = step.lots(Dimension::shape);
  const cl_mem_migration_flags flags =
      (lots.one_in(2) ? CL_MIGRATE_MEM_OBJECT_HOST : 0) | (discarding ? CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED : 0);
  Touches touches{{*name, pointers && lots.one_in(2) ? range_of(step, *name) : name->range, true, true}};
  if (lots.one_in(3) && !discarding && &other->store != &name->store && can_move(*other))
    touches.push_back({*other, other->range, true, true});

  issue(step, touches, Blocks::never, [&](cl::On on) {
    auto& [objects, addresses, sizes] = lists_.emplace_back();
    for (std::size_t i = 0; i < touches.size(); ++i) {
      const Allocation& calls = *touches[i].name.calls;
      objects.at(i) = calls.buffer();
      addresses.at(i) = pointers ? calls.address() + touches[i].range.offset : nullptr;
      sizes.at(i) = touches[i].range.size;
    }
    return check(pointers ? cl::api::clEnqueueSVMMigrateMem(on.queue, touches.size(), addresses.data(), sizes.data(),
                                                            flags, SVMCHECK_EVENTS(on))
                          : cl::api::clEnqueueMigrateMemObjects(on.queue, touches.size(), objects.data(), flags,
                                                                SVMCHECK_EVENTS(on)));
  });
  if (discarding) name->store.discard(name->form == Form::image ? name->scope() : touches[0].range);
}

}  // namespace svmcheck::endurance
