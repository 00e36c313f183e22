// The player's retains, releases and frees.
#include <algorithm>

#include "suites/endurance/player.hpp"
#include "suites/lifetime/deaths.hpp"

namespace svmcheck::endurance {

void Player::renew_memory(const Step& step) {
  Store& store = store_of(step, Dimension::memory);
  {
    const Name& name = *store.names[0];
    const Touch all{name, store.whole(), true, true};
    const bool alone = std::ranges::count(store.names, nullptr) + 1 == std::ssize(store.names);
    const bool early = alone && !step.one_in(3, Dimension::position);
    close_maps(step, store);
    if (early && store.kind.has(trait::svm_calls) && setting_.has(feature::views)) {
      issue(step, {all}, Blocks::never, [&](cl::On on) {
        void** const list = const_cast<void**>(lists_.emplace_back().addresses.data());
        *list = name.calls->address();
        const char* call = check(cl::api::clEnqueueSVMFree(on.queue, 1, list, nullptr, nullptr, SVMCHECK_EVENTS(on)));
        name.calls->give_up();
        return call;
      });
    } else if (!early || name.form == Form::pointer) {
      await_use(step, all);
    }
    lanes_->let_go();
    ledger_.note("the release", all);
  }
  if (store.kind.has(trait::buffer_calls) && step.one_in(2, Dimension::host)) outlive_parent(step, store);
  replace_memory(step, store.slot);
}

// The buffer goes first, and its views one by one, each after a look at it.
void Player::outlive_parent(const Step& step, Store& store) {
  await_use(step, {*store.names[0], store.whole(), true, true});
  store.names[0].reset();
  for (NameRef& name : store.names) {
    if (!name) continue;
    if (name->host_reads()) read(step, *name, name->range, false);
    await_use(step, {*name, name->range, true, true});
    lanes_->let_go();
    drop(name);
  }
}

void Player::renew_name(const Step& step) {
  Store& store = store_of(step, Dimension::memory);
  if (!setting_.has(feature::views)) return;
  {
    const NameRef name = name_of(step);
    await_use(step, {*store.names[0], store.whole(), true, true});
    ledger_.note("the release of a view", {*name, name->range, false});
  }
  lanes_->let_go();
  stock_.drop_view(store, step[Dimension::name]);
}

// The memory's objects go in any order, a buffer while its views are mapped or in use, with a look after each.
void Player::dismantle(const Step& step) {
  Store& store = store_of(step, Dimension::memory);
  Lots lots = step.lots(Dimension::host);
  const bool pointers = store.names[0]->form == Form::pointer;
  std::vector<NameRef*> left;
  for (NameRef& name : store.names) {
    if (name && name->form != Form::pointer) left.push_back(&name);
  }
  if (!pointers && left.size() == 1) return renew_memory(step);
  while (!left.empty()) {
    std::swap(lots.among(left), left.back());
    NameRef& name = *left.back();
    left.pop_back();
    close_maps(step, store, [&](const Store::Map& map) { return map.name == name; });
    const bool is_view = name->form != Form::buffer;
    if (!is_view && !left.empty() && lots.one_in(2))
      open_map(step, *left[0], (*left[0])->range, CL_MAP_READ | CL_MAP_WRITE);
    if (is_view || left.empty()) await_use(step, {*name, left.empty() ? store.whole() : name->range, true, true, true});
    lanes_->let_go();
    ledger_.note(is_view ? "the release of a view" : "the release of the buffer", {*name, name->range, false});
    is_view ? drop(name) : name.reset();
    // A driver is known to destroy a buffer over SVM before its sub-buffers.
    if (!pointers && !left.empty() && !expect_alive(*store.death)) throw CaseOver();
    const NameRef& survivor = left.empty() ? store.names[0] : *lots.among(left);
    if (survivor && survivor->host_reads()) read(step, *survivor, survivor->range, false);
  }
  if (!pointers) return replace_memory(step, store.slot);
  close_maps(step, store);
  std::fill(store.names.begin() + 1, store.names.end(), nullptr);
  store.kind.has(trait::usm_calls) && lots.one_in(2) ? free_blocking(step, store) : renew_memory(step);
}

// A driver is known to wait only for the commands that name the start of the memory, so this waits for the others.
void Player::free_blocking(const Step& step, Store& store) {
  for (const Store::Use& use : store.uses) {
    if (use.indirect) lanes_->await(use.mark, step.lots(Dimension::join));
  }
  const Name& name = *store.names[0];
  ledger_.note("clMemBlockingFreeINTEL", {name, store.whole(), true});
  lanes_->block_in([&] { check(cl::api::clMemBlockingFreeINTEL(test_.context().get(), name.calls->address())); });
  name.calls->give_up();
  replace_memory(step, store.slot);
}

void Player::replace_memory(const Step& step, std::size_t slot) {
  stock_.replace(slot, step.lots(Dimension::shape), step.lots(Dimension::extent));
  ledger_.note("the creation", {*stock_.store(slot).names[0], stock_.store(slot).whole(), true});
}

// References come and go, and none is the last. A memory object keeps some until its release.
void Player::retain(const Step& step) {
  Lots lots = step.lots(Dimension::shape);
  lanes_->let_go();
  if (lots.one_in(3)) lanes_->retain(step);
  const Engine& engine = engines_.at(static_cast<std::size_t>(last_blend_)).at(last_engine_);
  if (engine.launch && lots.one_in(3)) {
    check(cl::api::clRetainKernel(engine.launch->get()));
    check(cl::api::clReleaseKernel(engine.launch->get()));
  }
  const NameRef name = name_of(step);
  if (name->form == Form::pointer) return;
  for (std::size_t i = 1 + lots.below(3); i > 0; --i) {
    check(cl::api::clRetainMemObject(name->calls->buffer()));
    name->holds.emplace_back(name->calls->buffer());
  }
  name->holds.resize(lots.below(2));
  ledger_.note("retains and releases", {*name, name->range, false});
}

}  // namespace svmcheck::endurance
