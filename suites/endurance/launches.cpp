// The player's kernels, their arguments and their exec info.
#include <algorithm>

#include "kernels/sources.hpp"
#include "suites/endurance/player.hpp"

namespace svmcheck::endurance {
namespace {

// As in kernels/blend.cl.
constexpr std::array blend_names{"blend",           "blend_late",        "blend_constant",
                                 "blend_to_listed", "blend_from_listed", "blend_to_image",
                                 "blend_from_image"};
constexpr cl_uint keeps_target = 0x100, takes_source = 0x200;
constexpr cl_uint idle_arguments = 9;
// The least that an embedded device must offer.
constexpr std::size_t most_constant = 1_KiB;

std::size_t engine_number(const Step& step) { return step[Dimension::kernel] % 3; }

bool is_late(const Step& step) { return step.one_in(3, Dimension::kernel); }

void blend_bytes(Byte* to, const Byte* from, std::size_t size, cl_uint key) {
  const Byte factor = (key & keeps_target) != 0 ? 5 : 0;
  for (std::size_t i = 0; i < size; ++i) to[i] = i + key + to[i] * factor + (from != nullptr ? from[i] : 0);
}

}  // namespace

Player::Engine& Player::engine_of(const Step& step, Blend blend) {
  const auto sort = static_cast<std::size_t>(blend);
  Engine& engine = engines_.at(sort).at(engine_number(step));
  if (engine.launch) return engine;
  const std::string_view source = kernels::source("blend.cl", blend >= Blend::to_image ? "PIXELS" : "");
  engine.launch = std::make_unique<Launch>(test_.context(), test_.context().make_kernel(source, blend_names.at(sort)));
  for (cl_uint i = 0; blend == Blend::late && i < idle_arguments; ++i) engine.launch->set(4 + i, idle_);
  return engine;
}

// At times with the arguments that the kernel has, as they are or the other way round.
void Player::launch_plainly(const Step& step) {
  const Engine& engine = engine_of(step, is_late(step) ? Blend::late : Blend::plain);
  NameRef to = engine.arguments[0].lock(), from = engine.arguments[1].lock();
  const std::size_t choice = step.is_plain(Dimension::setting) ? 3 : step.lots(Dimension::setting).below(6);
  if (choice == 0) std::swap(to, from);
  if (choice > 2 || !to || !from || to->store.slot >= Stock::slots) {
    to = name_of(step);
    from = other_name_of(step);
  }
  launch(step, ends_of(step, to, from, most_for_a_kernel), false, false);
}

// Most often only where it has changed. At times it is first set to something else.
void Player::bind(const Step& step, Engine& engine, std::size_t end, cl_uint index, const NameRef& name) {
  const auto set = [&](const Name& value) {
    cl_kernel kernel = engine.launch->get();
    check(value.form == Form::pointer
              ? value.calls->bind_pointer(kernel, index, value.calls->address() + value.range.offset)
              : value.calls->bind(kernel, index));
  };
  Lots lots(step[Dimension::setting] + index + 1);
  const bool same = std::exchange(engine.arguments.at(end), name).lock() == name;
  const bool plain = step.is_plain(Dimension::setting);
  if (same && (plain || !lots.one_in(3))) return;
  if (!plain && lots.one_in(4) && name->form != Form::image) set(*stock_.sink(*name));
  set(*name);
}

cl_mem Player::table_with(const Store& store) {
  if (tables_.empty() || slots_.at(store.slot).target != store.names[0]->calls->address()) {
    for (const Store* each : stock_.all()) slots_.at(each->slot).target = each->names[0]->calls->address();
    tables_.emplace_back(check(cl::api::clCreateBuffer(test_.context().get(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                                       sizeof slots_, slots_.data())));
  }
  return tables_.back().get();
}

// Keeps the kernel's list if that will do, or gives it one with some other memories too. A driver is known to refuse
// a list of USM without the flags, so a kernel may reach all USM; the first kernel object has no list at all.
void Player::declare(const Step& step, Engine& engine, const Name& reached, const Name& argument, Touches& touches) {
  const Kind& kind = reached.store.kind;
  const bool usm = kind.has(trait::usm_calls);
  const auto may_list = [&](const NameRef& name) {
    return name && name->store.kind.declared_by == kind.declared_by &&
           (&name->store != &argument.store || argument.form == Form::pointer);
  };
  std::vector<NameRef> listed;
  for (const std::weak_ptr<Name>& each : engine.listed) listed.push_back(each.lock());
  Lots lots(step[Dimension::setting] + step[Dimension::other_position]);
  const bool serves = std::ranges::all_of(listed, may_list) && std::ranges::count(listed, reached.store.names[0]) > 0;
  const bool flags_only = usm && engine_number(step) == 0;
  if (!flags_only && (!serves || (!step.is_plain(Dimension::setting) && lots.one_in(2)))) {
    // A new list often starts as the old one did.
    listed.resize(lots.below(2) * lots.below(listed.size() + 1));
    for (std::size_t i = lots.below(3); i > 0; --i) listed.push_back(stock_.store(lots.below(Stock::slots)).names[0]);
    std::erase_if(listed, [&](const NameRef& name) { return !may_list(name) || name.get() == &reached; });
    listed.resize(std::min<std::size_t>(listed.size(), 4));
    listed.insert(lots.one_in(3) ? listed.begin() : listed.end(), reached.store.names[0]);
    std::vector<const void*> pointers;
    for (const NameRef& name : listed) {
      if (std::ranges::count(pointers, name->calls->address()) == 0) pointers.push_back(name->calls->address());
    }
    check(engine.launch->declare_pointers(kind.declared_by, pointers));
    engine.listed.assign(listed.begin(), listed.end());
  }
  for (const Store* store : stock_.all()) {
    const NameRef& name = store->names[0];
    if (usm ? !store->kind.has(trait::usm_calls) : std::ranges::count(listed, name) == 0) continue;
    touches.push_back({*name, {}, true, true});
    if (usm && engine.flags.insert(store->kind.reached_by).second)
      check(engine.launch->set_flag(store->kind.reached_by, CL_TRUE));
  }
}

void Player::launch(const Step& step, Ends ends, bool listing, bool looking) {
  auto& [to, from, target, source] = ends;
  if (!to->lacks(CL_MEM_READ_ONLY)) {
    if (!source || !from->lacks(CL_MEM_READ_ONLY)) return fill(step, *to, target);
    std::swap(to, from);
    std::swap(target, *source);
  }
  Lots lots = step.lots(Dimension::shape);
  const bool two_images = to->form == Form::image && from->form == Form::image;
  if (two_images || !from->lacks(CL_MEM_WRITE_ONLY) || (from->form == Form::image && !source)) {
    from = to->form == Form::image ? stock_.sink(*to) : to;
    source.reset();
  }
  if (source) define(step, from->store, *source);

  Blend blend = to->form == Form::image     ? Blend::to_image
                : from->form == Form::image ? Blend::from_image
                                            : Blend::plain;
  if (blend == Blend::plain && &to->store != &from->store && from->range.size <= most_constant && lots.one_in(4))
    blend = Blend::constant;
  if (blend == Blend::plain && is_late(step)) blend = Blend::late;
  if (listing && blend <= Blend::constant) {
    if (!looking && to->form == Form::pointer) blend = Blend::to_listed;
    if (source && from->form == Form::pointer && (blend != Blend::to_listed || lots.one_in(3)))
      blend = Blend::from_listed;
  }
  Engine& engine = engine_of(step, last_blend_ = blend);
  Touches touches{{*from, source.value_or(Range{}), false, true}, {*to, target, true, true}};
  std::array offsets{target.offset - to->range.offset, source ? source->offset - from->range.offset : 0};
  cl_uint key = static_cast<Byte>(step.one_in(3, Dimension::data) ? step[Dimension::data] : fresh_.next());
  for (cl_uint index = 0; index < 2; ++index) {
    const NameRef& name = index == 0 ? to : from;
    if (blend != (index == 0 ? Blend::to_listed : Blend::from_listed)) {
      bind(step, engine, index, blend == Blend::late ? 5 + idle_arguments - index : 4 + index, name);
      continue;
    }
    offsets.at(index) += name->range.offset;
    key |= name->store.slot << 16;
    cl_mem table = table_with(name->store);
    if (std::exchange(engine.table, table) != table) engine.launch->set(4 + index, table);
    declare(step, engine, *name->store.names[0], index == 0 ? *from : *to, touches);
  }

  issue(step, touches, Blocks::never, [&](cl::On on) {
    Store& store = ends.to->store;
    const bool may_keep =
        ends.to->form != Form::image && ends.to->lacks(CL_MEM_WRITE_ONLY) && store.is_defined(ends.target);
    key |= (may_keep && !looking && !lots.one_in(4) ? keeps_target : 0) | (ends.source ? takes_source : 0);
    cl_uint index = 0;
    for (const std::size_t value : {offsets[0], offsets[1], ends.target.size, std::size_t{key}})
      engine.launch->set(index++, value);
    blend_bytes(store.change(store.last_changed = ends.target).data(),
                ends.source ? &ends.from->store.expected[ends.source->offset] : nullptr, ends.target.size, key);
    return engine.launch->run(on, (ends.target.size + 63) / 64);
  });
  engine.launched = true;
  last_engine_ = engine_number(step);
}

// A kernel of the sort that ran last is released, or becomes a clone of itself or of another.
void Player::renew_kernel(const Step& step) {
  lanes_->let_go();
  Lots lots = step.lots(Dimension::shape);
  auto& sort = engines_.at(static_cast<std::size_t>(last_blend_));
  Engine& engine = sort.at(engine_number(step));
  const Engine& model = lots.one_in(3) ? lots.among(sort) : sort.at(last_engine_);
  const auto gone = [](const std::weak_ptr<Name>& name) { return name.expired(); };
  const bool whole = model.launched &&
                     std::ranges::count_if(model.arguments, gone) == (model.table != nullptr ? 1 : 0) &&
                     std::ranges::none_of(model.listed, gone);
  // Only one that has the same sort of exec info can stand in for another.
  const bool fits = &model == &engine || !test_.kind().has(trait::usm_calls) || model.table == nullptr;
  Engine next;
  if (whole && fits && test_.device().version >= 210 && !lots.one_in(3))
    next = {std::make_unique<Launch>(test_.context(), model.launch->clone()),
            model.arguments,
            model.table,
            model.listed,
            model.flags,
            true};
  engine = std::move(next);
}

}  // namespace svmcheck::endurance
