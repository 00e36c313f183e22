// Names, calls and commands, and what they do to the expected bytes.
#include "harness/explore/program/lowering.hpp"

namespace svmcheck::explore {

std::string Lowering::name(Id id) const {
  const Kind* kind = object(id).kind;
  return named(kind == &image_kind || object(id).pixels ? "image" : is_buffer(kind) ? "buffer" : "memory", id);
}

End Lowering::end(Id id, Number offset) const {
  if (mapped_.contains(id)) return {&host_kind, mapped_.at(id).text, mapped_.at(id).number + offset};
  return {object(id).kind, name(id), offset, object(id).pixels};
}

Extent Lowering::extent(Id id, Number offset, Number size) const {
  const Extent& whole = mapped_.contains(id) ? model_.mappings().at(id).extent : object(id).extent;
  return {whole.root, whole.begin + offset, whole.begin + offset + size};
}

Argument Lowering::pointers(const std::vector<Id>& ids, Number offset) const {
  Arguments items;
  for (const Id id : ids) items.push_back(address(id, std::min(offset, object(id).size() - 1)));
  return list_of("void *", items);
}

Arguments Lowering::events(const std::vector<Id>& ids) {
  Arguments items;
  for (const Id id : ids) items.push_back(variable(named("event", id)));
  return items;
}

void Lowering::call(std::string function, Arguments arguments) {
  block().calls.push_back({std::move(function), std::move(arguments)});
}

void Lowering::assign(const char* type, const std::string& result, std::string function, Arguments arguments) {
  program_.variables[result] = type;
  block().calls.push_back({std::move(function), std::move(arguments), result});
}

// Queues and kernels are made where they are first needed, and released at the end.
bool Lowering::is_new(const std::string& variable_name, const char* release) {
  if (program_.variables.contains(variable_name)) return false;
  releases_.push_back({release, {variable(variable_name)}});
  return true;
}

Argument Lowering::queue(Number index) {
  const std::string queue_name = named("queue", index) + suffix_;
  if (queues_.insert(index).second && is_new(queue_name, "clReleaseCommandQueue")) {
    assign("cl_command_queue", queue_name, "clCreateCommandQueue",
           {variable("context"), variable(index == second_device_queue ? "second_device" : "device"),
            index == out_of_order_queue ? SVMCHECK_CONSTANT(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) : number(0)});
  }
  return variable(queue_name);
}

Argument Lowering::kernel(const char* function, Number slot) {
  const std::string kernel_name = named(function, slot) + suffix_;
  if (clones_.contains(kernel_name)) return variable(clones_.at(kernel_name));
  if (is_new(kernel_name, "clReleaseKernel")) assign("cl_kernel", kernel_name, "make_kernel", {{Form::text, function}});
  return variable(kernel_name);
}

void Lowering::flush_for(Id event, Number waiting_queue) {
  const Number its_queue = timeline().command(event).queue;
  if (its_queue != waiting_queue && unflushed_.erase(its_queue) > 0) call("clFlush", {queue(its_queue)});
}

// Adds the queue in front, and the wait list and the event behind.
void Lowering::enqueue(const Step& step, const char* function, Arguments arguments, const std::string& result) {
  arguments.insert(arguments.begin(), queue(step.queue));
  Arguments waits = events(step.after);
  for (const Id id : step.after) flush_for(id, step.queue);
  if (step.gated != 0) {
    if (latch_.empty()) {
      latch_ = named("latch", step.id);
      assign("cl_event", latch_, "clCreateUserEvent", {variable("context")});
    }
    waits.insert(step.id % 4 == 0 ? waits.begin() : waits.end(), variable(latch_));
  }
  arguments.insert(arguments.end(),
                   {number(waits.size()), waits.empty() ? null() : list_of("cl_event", waits), null()});
  if (step.again > 0 && step.op != Op::map) block().calls.push_back({function, arguments, "", step.again});
  if (step.pieces > 1) {
    block().calls.push_back({function, arguments, "", step.pieces - 1});
    for (Argument& each : arguments) each.number += std::exchange(each.stride, 0) * (step.pieces - 1);
  }
  if (awaited_.contains(step.id) || timeline().is_held(step.id)) {
    const std::string event = named("event", step.id);
    if (is_new(event, "clReleaseEvent")) program_.variables[event] = "cl_event";
    arguments.back() = {Form::address, event};
  }
  if (result.empty())
    call(function, arguments);
  else
    assign(bytes_type, result, function, arguments);
  feature();
  unflushed_.insert(step.queue);
}

// A held command changes the expected bytes only when the latch opens: the host may get in before it.
void Lowering::effect(const Step& step, const Extent& changed, const char* function, Arguments arguments,
                      Number times) {
  const bool held = timeline().is_held(step.id);
  (held ? held_effects_ : block().calls).push_back({function, std::move(arguments), "", times});
  (held ? held_writes_ : program_.writes).push_back({changed, block().call});
}

void Lowering::compare(const Argument& seen, const Extent& where) {
  call("expect_bytes", {seen, expected(where), number(where.end - where.begin)});
  block().calls.back().compared = where;
  block().calls.back().writes = program_.writes.size();
}

void Lowering::open_latch(const std::vector<Id>& held, bool pause) {
  for (const Number index : std::exchange(unflushed_, {})) call("clFlush", {queue(index)});
  if (pause) call("give_time", {});
  for (const Id id : held) call("expect_waiting", {variable(named("event", id))});
  call("clSetUserEventStatus", {variable(latch_), SVMCHECK_CONSTANT(CL_COMPLETE)});
  call("release_latch", {variable(std::exchange(latch_, ""))});
  for (Call& each : std::exchange(held_effects_, {})) block().calls.push_back(std::move(each));
  for (Write& each : std::exchange(held_writes_, {})) program_.writes.push_back(std::move(each));
}

}  // namespace svmcheck::explore
