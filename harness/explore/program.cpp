#include "harness/explore/program.hpp"

#include "harness/explore/program/lowering.hpp"

namespace svmcheck::explore {

Program Lowering::lower(const Sequence& sequence) {
  for (const Step& step : sequence.steps) awaited_.insert(step.after.begin(), step.after.end());
  for (const Step& step : sequence.steps) {
    Before before;
    if (step.op == Op::unmap) before.mapping = model_.mappings().at(step.memory);
    if (step.op == Op::chase) before.last = model_.path({step.memory, step.offset}, step.hops).back();
    if (step.op == Op::open) before.held = timeline().held();
    if (step.op == Op::context) before.objects = model_.objects();
    model_.apply(step);
    program_.blocks.push_back({step.id, to_text(step), "", step.thread != 0});
    lower(step, before);
  }
  wind_up();
  return std::move(program_);
}

void Lowering::lower(const Step& step, const Before& before) {
  switch (step.op) {
    case Op::context:
      return change_context(step, before);
    case Op::alloc:
      return allocate(step);
    case Op::view:
      return make_view(step);
    case Op::free:
      if (step.memory == 0) {
        call("clSVMFree", {variable("context"), null()});
        return feature();
      }
      if (step.mode != Mode::enqueued) return release(object(step.memory));
      return enqueue(step, "clEnqueueSVMFree", {number(1), pointers({step.memory}), null(), null()});
    case Op::hand_over:
      return hand_over(step);
    case Op::copy:
      transfer(step, end(step.memory, step.offset), end(step.source, step.source_offset),
               step.size / std::max<Number>(step.pieces, 1), step.blocking != 0);
      return effect(step, extent(step.memory, step.offset, step.size), "memcpy",
                    {expected(step.memory, step.offset), expected(step.source, step.source_offset), number(step.size)});
    case Op::rect:
      return copy_rectangle(step);
    case Op::fill:
      return fill(step);
    case Op::migrate:
      return step.mode == Mode::discard ? discard(step) : migrate(step);
    case Op::map:
      return map(step);
    case Op::unmap:
      return unmap(step, before.mapping);
    case Op::store:
    case Op::look:
      return touch(step);
    case Op::check:
      return check(step);
    case Op::image:
      return make_image(step);
    case Op::image_copy:
      return copy_image(step);
    case Op::image_map:
      return map_image(step);
    case Op::records:
      return sum_records(step);
    case Op::mix:
      return mix(step);
    case Op::atomic:
      return update_atomically(step);
    case Op::link:
      return link(step);
    case Op::declare:
      return declare(step);
    case Op::allow:
    case Op::forbid:
      return allow(step);
    case Op::clone:
      return clone(step);
    case Op::chase:
      return chase(step, before.last);
    case Op::marker:
      return enqueue(step, "clEnqueueMarkerWithWaitList", {});
    case Op::barrier:
      return enqueue(step, "clEnqueueBarrierWithWaitList", {});
    case Op::wait:
      for (const Id id : step.after) flush_for(id, step.after.size() == 1 ? timeline().command(id).queue : Number(-1));
      return call("clWaitForEvents", {number(step.after.size()), list_of("cl_event", events(step.after))});
    case Op::finish:
      return call("clFinish", {queue(step.queue)});
    case Op::open:
      return open_latch(before.held, step.mode != Mode::at_once);
  }
}

// Kernels first and views before their parents, so that nothing outlives what it points to.
void Lowering::release_all(const std::map<Id, Object>& objects) {
  block().calls.insert(block().calls.end(), releases_.rbegin(), releases_.rend());
  releases_.clear();
  for (auto each = objects.rbegin(); each != objects.rend(); ++each) {
    if (each->second.live && !is_plain(each->second.kind) && !is_opaque(each->second.kind)) release(each->second);
  }
  block().call.clear();
}

void Lowering::finish_all() {
  for (const Number index : queues_) call("clFinish", {queue(index)});
}

void Lowering::change_context(const Step& step, const Before& before) {
  finish_all();
  release_all(before.objects);
  queues_.clear();
  unflushed_.clear();
  suffix_ = "b";
  call("use_context", {number(step.mode == Mode::two_devices ? 2 : 1)});
  block().call = "clCreateContext";
}

void Lowering::wind_up() {
  program_.blocks.push_back({0, "The end"});
  if (timeline().latch_shut()) open_latch(timeline().held(), true);
  finish_all();
  for (const auto& [id, mapping] : model_.mappings()) unmap({.memory = id, .queue = mapping.queue}, mapping);
  if (!model_.mappings().empty()) finish_all();
  call("expect_no_stray_writes", {});
  release_all(model_.objects());
  if (!suffix_.empty()) call("use_context", {number(0)});
}

Program program_of(const Sequence& sequence) { return Lowering().lower(sequence); }

}  // namespace svmcheck::explore
