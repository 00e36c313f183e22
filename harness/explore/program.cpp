#include "harness/explore/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace svmcheck::explore {
namespace {

using Arguments = std::vector<Argument>;
using Form = Argument::Form;

constexpr const char* bytes_type = "unsigned char *";
constexpr Number work_items = 256;

Argument number(Number value) { return {Form::number, "", value}; }
Argument constants(std::string names) { return {Form::constants, std::move(names)}; }
Argument null() { return constants("NULL"); }
Argument truth(bool value) { return constants(value ? "CL_TRUE" : "CL_FALSE"); }
Argument size_of(const char* type, Number count = 1) { return {Form::size_of, type, count}; }
Argument variable(std::string name, Number offset = 0) { return {Form::variable, std::move(name), offset}; }
Argument list_of(const char* type, Arguments items) { return {Form::list, type, 0, std::move(items)}; }
Argument lasting(const char* type, Arguments items) { return {Form::lasting, type, 0, std::move(items)}; }
Argument triple(Number x, Number y, Number z) { return list_of("size_t", {number(x), number(y), number(z)}); }
std::string named(const char* stem, Id id) { return stem + std::to_string(id); }

// Marks the argument that moves on from one piece of a step to the next.
Argument advancing(Argument argument, const Step& step) {
  if (step.pieces > 1) argument.stride = step.size / step.pieces;
  return argument;
}

Argument map_flags(Mode mode) {
  static const std::map<Mode, const char*> names{{Mode::read, "CL_MAP_READ"},
                                                 {Mode::write, "CL_MAP_WRITE"},
                                                 {Mode::read_write, "CL_MAP_READ | CL_MAP_WRITE"},
                                                 {Mode::invalidate, "CL_MAP_WRITE_INVALIDATE_REGION"}};
  return constants(names.at(mode));
}

std::string flags_of(Storage kind, Mode mode) {
  static const std::map<Mode, const char*> access{{Mode::none, "CL_MEM_READ_WRITE"},
                                                  {Mode::read_only, "CL_MEM_READ_ONLY"},
                                                  {Mode::write_only, "CL_MEM_WRITE_ONLY"},
                                                  {Mode::host_read_only, "CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY"},
                                                  {Mode::host_write_only, "CL_MEM_READ_WRITE | CL_MEM_HOST_WRITE_ONLY"},
                                                  {Mode::host_no_access, "CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS"}};
  static const std::map<Storage, const char*> placement{
      {Storage::copy_host_ptr, " | CL_MEM_COPY_HOST_PTR"},
      {Storage::alloc_host_ptr, " | CL_MEM_ALLOC_HOST_PTR"},
      {Storage::alloc_copy_host_ptr, " | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR"},
      {Storage::use_host_ptr, " | CL_MEM_USE_HOST_PTR"},
      {Storage::svm_fine, " | CL_MEM_SVM_FINE_GRAIN_BUFFER"},
      {Storage::svm_atomics, " | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS"}};
  return std::string(access.at(mode)) + (placement.contains(kind) ? placement.at(kind) : "");
}

// One end of a copy: a buffer and an offset, or a pointer.
struct End {
  Storage kind;
  std::string name;
  Number offset;

  Argument pointer() const { return variable(name, offset); }
};

// Pixels in rows and slices.
struct Pixels {
  Argument first, row_pitch, slice_pitch;
};

class Lowering {
 public:
  Program lower(const Sequence& sequence) {
    for (const Step& step : sequence.steps) awaited_.insert(step.after.begin(), step.after.end());
    for (const Step& step : sequence.steps) {
      const bool looks_back =
          step.op == Op::chase || step.op == Op::unmap || step.op == Op::open || step.op == Op::context;
      const Model before = looks_back ? model_ : Model({});
      model_.apply(step);
      program_.blocks.push_back({step.id, to_text(step), "", step.thread != 0});
      lower(step, before);
    }
    wind_up();
    return std::move(program_);
  }

 private:
  void lower(const Step& step, const Model& before) {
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
        return effect(
            step, extent(step.memory, step.offset, step.size), "memcpy",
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
        return unmap(step, before.mappings().at(step.memory));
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
        return chase(step, before.path({step.memory, step.offset}, step.hops).back());
      case Op::marker:
        return enqueue(step, "clEnqueueMarkerWithWaitList", {});
      case Op::barrier:
        return enqueue(step, "clEnqueueBarrierWithWaitList", {});
      case Op::wait:
        for (const Id id : step.after)
          flush_for(id, step.after.size() == 1 ? timeline().command(id).queue : Number(-1));
        return call("clWaitForEvents", {number(step.after.size()), list_of("cl_event", events(step.after))});
      case Op::finish:
        return call("clFinish", {queue(step.queue)});
      case Op::open:
        return open_gate(before.timeline());
    }
  }

  Block& block() { return program_.blocks.back(); }
  const Timeline& timeline() const { return model_.timeline(); }
  const Object& object(Id id) const { return model_.objects().at(id); }
  std::string name(Id id) const {
    const Storage kind = object(id).kind;
    return named(is_buffer(kind) ? "buffer" : kind == Storage::image ? "image" : "memory", id);
  }
  End end(Id id, Number offset) const {
    if (mapped_.contains(id)) return {Storage::host, mapped_.at(id).text, mapped_.at(id).number + offset};
    return {object(id).kind, name(id), offset};
  }
  Argument address(Id id, Number offset) const { return variable(named("memory", id), offset); }
  Extent extent(Id id, Number offset, Number size) const {
    const Extent& whole = mapped_.contains(id) ? model_.mappings().at(id).extent : object(id).extent;
    return {whole.root, whole.begin + offset, whole.begin + offset + size};
  }
  static Argument expected(const Extent& extent) { return variable(named("expected", extent.root), extent.begin); }
  Argument expected(Id id, Number offset) const { return expected(extent(id, offset, 0)); }

  Argument pointers(const std::vector<Id>& ids, Number offset = 0) const {
    Arguments items;
    for (const Id id : ids) items.push_back(address(id, std::min(offset, object(id).size() - 1)));
    return list_of("void *", items);
  }

  static Arguments events(const std::vector<Id>& ids) {
    Arguments items;
    for (const Id id : ids) items.push_back(variable(named("event", id)));
    return items;
  }

  void call(std::string function, Arguments arguments) {
    block().calls.push_back({std::move(function), std::move(arguments)});
  }

  void assign(const char* type, const std::string& result, std::string function, Arguments arguments) {
    program_.variables[result] = type;
    block().calls.push_back({std::move(function), std::move(arguments), result});
  }

  // The call just added is what the step is about.
  void feature() { block().call = block().calls.back().function; }

  // Queues and kernels are made where they are first needed, and released at the end.
  bool is_new(const std::string& variable_name, const char* release) {
    if (program_.variables.contains(variable_name)) return false;
    releases_.push_back({release, {variable(variable_name)}});
    return true;
  }

  Argument queue(Number index) {
    const std::string queue_name = named("queue", index) + suffix_;
    if (queues_.insert(index).second && is_new(queue_name, "clReleaseCommandQueue")) {
      assign("cl_command_queue", queue_name, "clCreateCommandQueue",
             {variable("context"), variable(index == second_device_queue ? "second_device" : "device"),
              index == out_of_order_queue ? constants("CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE") : number(0)});
    }
    return variable(queue_name);
  }

  Argument kernel(const char* function, Number slot) {
    const std::string kernel_name = named(function, slot) + suffix_;
    if (is_new(kernel_name, "clReleaseKernel"))
      assign("cl_kernel", kernel_name, "make_kernel", {{Form::text, function}});
    return variable(kernel_name);
  }

  void flush_for(Id event, Number waiting_queue) {
    const Number its_queue = timeline().command(event).queue;
    if (its_queue != waiting_queue && unflushed_.erase(its_queue) > 0) call("clFlush", {queue(its_queue)});
  }

  // Adds the queue in front, and the wait list and the event behind.
  void enqueue(const Step& step, const char* function, Arguments arguments, const std::string& result = "") {
    arguments.insert(arguments.begin(), queue(step.queue));
    Arguments waits = events(step.after);
    for (const Id id : step.after) flush_for(id, step.queue);
    if (step.gated != 0) {
      if (gate_.empty()) {
        gate_ = named("gate", step.id);
        assign("cl_event", gate_, "clCreateUserEvent", {variable("context")});
      }
      waits.insert(step.id % 4 == 0 ? waits.begin() : waits.end(), variable(gate_));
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

  // A held command changes the expected bytes only when the gate opens: the host may get in before it.
  void effect(const Step& step, const Extent& changed, const char* function, Arguments arguments, Number times = 1) {
    const bool held = timeline().is_held(step.id);
    (held ? held_effects_ : block().calls).push_back({function, std::move(arguments), "", times});
    (held ? held_writes_ : program_.writes).push_back({changed, block().call});
  }

  void compare(const Argument& seen, const Extent& where) {
    call("expect_bytes", {seen, expected(where), number(where.end - where.begin)});
    block().calls.back().compared = where;
    block().calls.back().writes = program_.writes.size();
  }

  void open_gate(const Timeline& before) {
    for (const Number index : std::exchange(unflushed_, {})) call("clFlush", {queue(index)});
    call("give_time", {});
    for (const Timeline::Command& command : before.commands()) {
      if (before.is_held(command.id)) call("expect_waiting", {variable(named("event", command.id))});
    }
    call("clSetUserEventStatus", {variable(gate_), constants("CL_COMPLETE")});
    call("release_gate", {variable(std::exchange(gate_, ""))});
    for (Call& each : std::exchange(held_effects_, {})) block().calls.push_back(std::move(each));
    for (Write& each : std::exchange(held_writes_, {})) program_.writes.push_back(std::move(each));
  }

  void host_memory(const std::string& result, Number size, const Step& step) {
    assign(bytes_type, result, "host_memory",
           {number(size), number(step.align != 0 ? step.align : 128), number(step.skew)});
  }

  void allocate(const Step& step) {
    const Storage kind = step.kind;
    const std::string memory = named("memory", step.id);
    const Argument context = variable("context");
    const Argument size = number(step.size);
    const Argument contents = expected(step.id, 0);
    assign(bytes_type, contents.text, "plain_memory", {size});
    call("write_pattern", {contents, size, number(step.key)});
    if (is_plain(kind) || takes_host_ptr(kind)) {
      host_memory(memory, step.size, step);
    } else if (is_svm(kind)) {
      assign(bytes_type, memory, "clSVMAlloc",
             {context, constants(flags_of(kind, step.mode)), size, number(step.align)});
    } else if (kind == Storage::usm_host) {
      assign(bytes_type, memory, "clHostMemAllocINTEL", {context, null(), size, number(step.align)});
    } else if (is_usm(kind)) {
      assign(bytes_type, memory, kind == Storage::usm_device ? "clDeviceMemAllocINTEL" : "clSharedMemAllocINTEL",
             {context, variable("device"), null(), size, number(step.align)});
    }
    if (is_svm(kind) || is_usm(kind)) {
      feature();
      call("expect_aligned", {variable(memory), number(object(step.id).alignment)});
    }
    if (is_direct(kind) || takes_host_ptr(kind)) call("memcpy", {variable(memory), contents, size});
    if (kind == Storage::host && step.mode == Mode::read_only) call("seal", {variable(memory), size});
    if (is_buffer(kind)) create_buffer(step);
    if (timeline().has(step.id)) {
      call("memcpy", {stage(step, step.size), contents, size});
      upload(step, end(step.id, 0), step.size);
    }
    program_.writes.push_back({object(step.id).extent, block().call});
  }

  // The driver never gets the expected bytes themselves.
  Argument stage(const Step& step, Number size) {
    host_memory(named("staging", step.id), size, {});
    return variable(named("staging", step.id));
  }

  // Before OpenCL 3.0, a blocking write need not be complete when it returns.
  void upload(const Step& step, const End& to, Number size) {
    const End staging{Storage::host, named("staging", step.id), 0};
    transfer(step, to, staging, size, true);
    call("write_pattern", {staging.pointer(), number(std::min<Number>(size, 4096)), number(0)});
    call("clFinish", {queue(step.queue)});
    recycle(staging.name, size);
  }

  // A worker's memory is limited. A reproducer leaves this call out.
  void recycle(const std::string& block_name, Number size) {
    if (size >= 1 << 20) call("recycle", {variable(block_name)});
  }

  void create_buffer(const Step& step) {
    const Argument host = takes_host_ptr(step.kind) ? address(step.id, 0) : null();
    Arguments arguments{variable("context"), constants(flags_of(step.kind, step.mode)), number(step.size), host};
    const bool addressed = step.kind == Storage::device_address;
    if (addressed) {
      arguments.insert(arguments.begin() + 1,
                       list_of("cl_ulong", {constants("CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT"), truth(true), number(0)}));
    } else if (step.properties != 0) {
      arguments.insert(arguments.begin() + 1, list_of("cl_ulong", {number(0)}));
    }
    assign("cl_mem", name(step.id),
           addressed || step.properties != 0 ? "clCreateBufferWithProperties" : "clCreateBuffer", arguments);
    feature();
    if (addressed) {
      program_.variables[named("memory", step.id)] = bytes_type;
      call("clGetMemObjectInfo", {variable(name(step.id)),
                                  constants("CL_MEM_DEVICE_ADDRESS_EXT"),
                                  size_of("cl_ulong"),
                                  {Form::address, named("memory", step.id)},
                                  null()});
    }
    if (takes_host_ptr(step.kind) && step.kind != Storage::use_host_ptr)
      call("write_poison", {host, expected(step.id, 0), number(step.size)});
  }

  void make_view(const Step& step) {
    if (object(step.id).sub_buffer) {
      assign("cl_mem", name(step.id), "clCreateSubBuffer",
             {variable(name(step.memory)), number(0), constants("CL_BUFFER_CREATE_TYPE_REGION"),
              list_of("size_t", {number(step.offset), number(step.size)})});
    } else {
      assign("cl_mem", name(step.id), "clCreateBuffer",
             {variable("context"), constants(flags_of(Storage::use_host_ptr, Mode::none)), number(step.size),
              address(step.memory, 0)});
    }
    feature();
  }

  void release(const Object& memory) {
    if (is_buffer(memory.kind) || memory.kind == Storage::image)
      call("clReleaseMemObject", {variable(name(memory.id))});
    else
      call(is_svm(memory.kind) ? "clSVMFree" : "clMemBlockingFreeINTEL", {variable("context"), address(memory.id, 0)});
    feature();
  }

  void hand_over(const Step& step) {
    const std::string offer = named("offer", step.id);
    assign("void *", offer, "expect_offer", {number(step.list.size()), pointers(step.list)});
    enqueue(step, "clEnqueueSVMFree",
            {number(step.list.size()), pointers(step.list), constants("take_over"), variable(offer)});
  }

  void transfer(const Step& step, const End& to, const End& from, Number bytes, bool blocks) {
    const Argument size = number(bytes);
    const Argument blocking = truth(blocks);
    const Argument target = advancing(is_buffer(to.kind) ? number(to.offset) : to.pointer(), step);
    const Argument source = advancing(is_buffer(from.kind) ? number(from.offset) : from.pointer(), step);
    if (is_buffer(to.kind) && is_buffer(from.kind)) {
      enqueue(step, "clEnqueueCopyBuffer", {variable(from.name), variable(to.name), source, target, size});
    } else if (is_buffer(to.kind)) {
      enqueue(step, "clEnqueueWriteBuffer", {variable(to.name), blocking, target, size, source});
    } else if (is_buffer(from.kind)) {
      enqueue(step, "clEnqueueReadBuffer", {variable(from.name), blocking, source, size, target});
    } else {
      enqueue(step, is_usm(to.kind) || is_usm(from.kind) ? "clEnqueueMemcpyINTEL" : "clEnqueueSVMMemcpy",
              {blocking, target, source, size});
    }
  }

  void copy_rectangle(const Step& step) {
    struct Side {
      Argument memory, origin, row_pitch, slice_pitch;
    };
    const Side to{variable(name(step.memory)), triple(step.offset, step.y, step.z), number(step.row_pitch),
                  number(step.slice_pitch)};
    const Side from{variable(name(step.source)), triple(step.source_offset, step.source_y, step.source_z),
                    number(step.source_row_pitch), number(step.source_slice_pitch)};
    const Argument region = triple(step.size, step.rows, step.slices);
    const bool reads = !is_buffer(object(step.memory).kind);
    if (!reads && is_buffer(object(step.source).kind)) {
      enqueue(step, "clEnqueueCopyBufferRect",
              {from.memory, to.memory, from.origin, to.origin, region, from.row_pitch, from.slice_pitch, to.row_pitch,
               to.slice_pitch});
    } else {
      const Side& buffer = reads ? from : to;
      const Side& host = reads ? to : from;
      enqueue(step, reads ? "clEnqueueReadBufferRect" : "clEnqueueWriteBufferRect",
              {buffer.memory, truth(step.blocking != 0), buffer.origin, host.origin, region, buffer.row_pitch,
               buffer.slice_pitch, host.row_pitch, host.slice_pitch, host.memory});
    }
    const Box target = target_box(step);
    const Box source = source_box(step);
    effect(step, extent(step.memory, target.start, target.length), "model_rect",
           {expected(step.memory, target.start), number(target.row_pitch), number(target.slice_pitch),
            expected(step.source, source.start), number(source.row_pitch), number(source.slice_pitch),
            number(step.size), number(step.rows), number(step.slices)});
  }

  void fill(const Step& step) {
    const Storage kind = object(step.memory).kind;
    const Argument width = number(step.pattern);
    const Argument pattern{Form::pattern, "", 0, {width, number(step.key)}};
    const Argument piece = number(step.size / std::max<Number>(step.pieces, 1));
    if (is_buffer(kind)) {
      enqueue(step, "clEnqueueFillBuffer",
              {variable(name(step.memory)), pattern, width, advancing(number(step.offset), step), piece});
    } else {
      enqueue(step, is_svm(kind) ? "clEnqueueSVMMemFill" : "clEnqueueMemFillINTEL",
              {advancing(address(step.memory, step.offset), step), pattern, width, piece});
    }
    const Extent filled = extent(step.memory, step.offset, step.size);
    effect(step, filled, "model_fill", {expected(filled), number(step.size), width, number(step.key)});
  }

  // The event is the fill's.
  void discard(Step step) {
    const Id id = std::exchange(step.id, 0);
    migrate(step);
    const Object& memory = object(step.list[0]);
    fill({.op = Op::fill,
          .id = id,
          .memory = memory.id,
          .size = memory.size(),
          .key = step.key,
          .pattern = 1,
          .queue = step.queue});
    block().call = is_buffer(memory.kind) ? "clEnqueueMigrateMemObjects" : "clEnqueueSVMMigrateMem";
  }

  void migrate(const Step& step) {
    const Storage kind = object(step.list[0]).kind;
    const Argument flags = step.mode == Mode::none
                               ? number(0)
                               : constants(step.mode == Mode::to_host ? "CL_MIGRATE_MEM_OBJECT_HOST"
                                                                      : "CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED");
    const Argument count = number(step.list.size());
    if (is_usm(kind))
      return enqueue(step, "clEnqueueMigrateMemINTEL", {address(step.list[0], 0), number(step.size), flags});
    Arguments items;
    for (const Id id : step.list) items.push_back(variable(name(id), items.empty() ? step.offset : 0));
    if (is_buffer(kind)) return enqueue(step, "clEnqueueMigrateMemObjects", {count, lasting("cl_mem", items), flags});
    Arguments sizes(items.size(), number(0));
    sizes[0] = number(step.size);
    enqueue(step, "clEnqueueSVMMigrateMem",
            {count, lasting("const void *", items), step.size == 0 ? null() : lasting("size_t", sizes), flags});
  }

  void map(const Step& step) {
    const Object& memory = object(step.memory);
    const Argument flags = map_flags(step.mode);
    const Argument blocking = truth(step.blocking != 0);
    const Extent mapped = extent(step.memory, step.offset, step.size);
    const bool buffer = is_buffer(memory.kind);
    const Argument target = buffer ? variable(name(step.memory)) : address(step.memory, step.offset);
    if (step.again > 0) {
      // The earlier maps must not overtake what this one waits for.
      if (!step.after.empty()) enqueue({.queue = step.queue, .after = step.after}, "clEnqueueBarrierWithWaitList", {});
      Arguments arguments{queue(step.queue), target, flags, number(step.size)};
      if (buffer) arguments.insert(arguments.end() - 1, number(step.offset));
      block().calls.push_back({buffer ? "map_and_unmap" : "svm_map_and_unmap", arguments, "", step.again});
    }
    mapped_[step.id] = buffer ? variable(named("mapped", step.id)) : target;
    if (!buffer) return enqueue(step, "clEnqueueSVMMap", {blocking, flags, target, number(step.size)});
    enqueue(step, "clEnqueueMapBuffer", {target, blocking, flags, number(step.offset), number(step.size)},
            mapped_[step.id].text);
    if (memory.kind == Storage::use_host_ptr)
      call("expect_pointer", {mapped_[step.id], address(mapped.root, mapped.begin)});
  }

  void unmap(const Step& step, const Mapping& mapping) {
    const Argument& pointer = mapped_.at(step.memory);
    if (is_svm(object(mapping.memory).kind))
      enqueue(step, "clEnqueueSVMUnmap", {pointer});
    else
      enqueue(step, "clEnqueueUnmapMemObject", {variable(name(mapping.memory)), pointer});
    if (mapping.mode != Mode::read) program_.writes.push_back({mapping.extent, block().call});
  }

  void touch(const Step& step) {
    const Extent where = extent(step.memory, step.offset, step.size);
    const End place = end(step.memory, step.offset);
    const Argument bytes = place.pointer();
    if (is_fine(place.kind) && timeline().gate_shut()) program_.host_works_behind_gate = true;
    if (step.op == Op::look) return compare(bytes, where);
    call("write_pattern", {bytes, number(step.size), number(step.key)});
    effect(step, where, "write_pattern", {expected(where), number(step.size), number(step.key)});
  }

  void check(const Step& step) {
    const std::string seen = named("seen", step.id);
    const Extent where = extent(step.memory, step.offset, step.size);
    if (step.mode == Mode::in_place) {
      const End own{Storage::host, named("memory", step.memory), step.offset};
      transfer(step, own, end(step.memory, step.offset), step.size, true);
      return compare(own.pointer(), where);
    }
    host_memory(seen, step.size, step);
    call("write_poison", {variable(seen), expected(where), number(step.size)});
    transfer(step, {Storage::host, seen, 0}, end(step.memory, step.offset), step.size, true);
    compare(variable(seen), where);
    recycle(seen, step.size);
  }

  // Copies the step's region between two layouts. A pitch may be known only when the program runs.
  static Arguments pixel_copy(const Step& step, const Pixels& to, const Pixels& from) {
    return {to.first,
            to.row_pitch,
            to.slice_pitch,
            from.first,
            from.row_pitch,
            from.slice_pitch,
            number(step.size * pixel_size),
            number(step.rows),
            number(step.slices)};
  }

  static Pixels laid_out(Argument base, const Box& box) {
    base.number += box.start;
    return {base, number(box.row_pitch), number(box.slice_pitch)};
  }

  void make_image(const Step& step) {
    const Object& image = object(step.id);
    const Argument contents = expected(step.id, 0);
    const Argument memory = address(step.id, 0);
    const Box host = host_box(step);
    const bool over_buffer = step.memory != 0;
    if (!over_buffer) {
      assign(bytes_type, contents.text, "plain_memory", {number(image.size())});
      call("write_pattern", {contents, number(image.size()), number(step.key)});
      host_memory(memory.text, host.length, {});
      call("write_pattern", {memory, number(host.length), number(0)});
      call("model_rect", pixel_copy(step, laid_out(memory, host), laid_out(contents, pixel_box(step, image))));
    }
    assign("cl_mem", name(step.id), "make_image",
           {variable("context"), constants(flags_of(step.kind, Mode::read_only)), number(step.size), number(step.rows),
            number(step.slices), number(step.row_pitch), number(step.slice_pitch),
            over_buffer ? variable(name(step.memory)) : null(), over_buffer ? null() : memory});
    block().call = "clCreateImage";
    program_.writes.push_back({image.extent, block().call});
    if (!over_buffer && step.kind != Storage::use_host_ptr)
      call("write_pattern", {memory, number(host.length), number(0)});
  }

  void copy_image(const Step& step) {
    const bool reads = object(step.source).kind == Storage::image;
    const Id image = reads ? step.source : step.memory;
    const Id host = reads ? step.memory : step.source;
    enqueue(step, reads ? "clEnqueueReadImage" : "clEnqueueWriteImage",
            {variable(name(image)), truth(step.blocking != 0), triple(step.offset, step.y, step.z),
             triple(step.size, step.rows, step.slices), number(step.row_pitch), number(step.slice_pitch),
             address(host, step.source_offset)});
    const Box to = reads ? host_box(step) : pixel_box(step, object(image));
    const Box from = reads ? pixel_box(step, object(image)) : host_box(step);
    effect(step, extent(step.memory, to.start, to.length), "model_rect",
           pixel_copy(step, laid_out(expected(step.memory, 0), to), laid_out(expected(step.source, 0), from)));
  }

  void map_image(const Step& step) {
    const Object& image = object(step.memory);
    const Box region = pixel_box(step, image);
    const Pixels mapped{variable(named("mapped", step.id)), variable(named("row_pitch", step.id)),
                        variable(named("slice_pitch", step.id))};
    program_.variables[mapped.row_pitch.text] = program_.variables[mapped.slice_pitch.text] = "size_t";
    enqueue({.queue = step.queue, .after = step.after}, "clEnqueueMapImage",
            {variable(name(image.id)),
             truth(true),
             map_flags(step.mode),
             triple(step.offset, step.y, step.z),
             triple(step.size, step.rows, step.slices),
             {Form::address, mapped.row_pitch.text},
             {Form::address, mapped.slice_pitch.text}},
            mapped.first.text);
    const Argument copy = stage(step, image.size());
    const Argument contents = expected(image.extent);
    if (step.mode != Mode::invalidate) {
      call("memcpy", {copy, contents, number(image.size())});
      call("model_rect", pixel_copy(step, laid_out(copy, region), mapped));
      compare(copy, image.extent);
    }
    if (step.mode != Mode::read) {
      call("write_pattern", {copy, number(image.size()), number(step.key)});
      call("model_rect", pixel_copy(step, mapped, laid_out(copy, region)));
      effect(step, extent(image.id, region.start, region.length), "model_rect",
             pixel_copy(step, laid_out(contents, region), laid_out(copy, region)));
    }
    enqueue({.id = step.id, .queue = step.queue}, "clEnqueueUnmapMemObject", {variable(name(image.id)), mapped.first});
    block().call = "clEnqueueMapImage";
  }

  // `value` begins with the kernel and the argument's index.
  void set_argument(const Step& step, const char* function, const Arguments& value) {
    const Arguments given(value.begin() + 2, value.end());
    if (std::exchange(arguments_[value[0].text][value[1].number], given) != given || step.keep == 0)
      call(function, value);
  }

  void set_pointer(const Step& step, const Argument& kernel, Number index, Id id, Number offset) {
    const Storage kind = object(id).kind;
    const char* function = is_usm(kind)      ? "clSetKernelArgMemPointerINTEL"
                           : is_buffer(kind) ? "clSetKernelArgDevicePointerEXT"
                                             : "clSetKernelArgSVMPointer";
    set_argument(step, function, {kernel, number(index), address(id, offset)});
  }

  void set_numbers(const Step& step, const Argument& kernel, Number index, std::initializer_list<Number> values) {
    for (const Number value : values)
      set_argument(step, "clSetKernelArg",
                   {kernel, number(index++), size_of("cl_uint"), list_of("cl_uint", {number(value)})});
  }

  // Two arguments: a buffer and an offset, or an inner pointer and 0. A buffer with an address takes turns.
  void set_memory(const Step& step, const Argument& kernel, Number index, Id id, Number offset) {
    const Storage kind = object(id).kind;
    const bool by_pointer = has_address(kind) && (!is_buffer(kind) || step.key % 2 == 0);
    if (by_pointer)
      set_pointer(step, kernel, index, id, offset);
    else
      set_argument(step, "clSetKernelArg",
                   {kernel, number(index), size_of("cl_mem"), list_of("cl_mem", {variable(name(id))})});
    set_numbers(step, kernel, index + 1, {by_pointer ? 0 : offset});
  }

  void launch(const Step& step, const Argument& kernel) {
    const std::string group = kernel.text + "_group";
    if (!program_.variables.contains(group)) assign("size_t", group, "group_size", {kernel});
    enqueue(step, "clEnqueueNDRangeKernel",
            {kernel, number(1), null(), list_of("size_t", {number(work_items)}), list_of("size_t", {variable(group)})});
  }

  void mix(const Step& step) {
    const Argument mixer = kernel("mix_bytes", step.kernel);
    const Number overwrite = step.mode == Mode::overwrite ? 1 : 0;
    set_memory(step, mixer, 0, step.memory, step.offset);
    if (step.source != 0) {
      set_memory(step, mixer, 2, step.source, step.source_offset);
    } else {
      // Whether NULL may be set as an SVM pointer is not settled; as a buffer it may.
      set_argument(step, "clSetKernelArg", {mixer, number(2), size_of("cl_mem"), null()});
      set_numbers(step, mixer, 3, {0});
    }
    set_numbers(step, mixer, 4, {step.size, step.key, overwrite});
    launch(step, mixer);
    expect_mixed(step, {step.memory, step.offset},
                 step.source != 0 ? expected(step.source, step.source_offset) : null());
  }

  void expect_mixed(const Step& step, const Place& place, const Argument& source) {
    const Extent changed = extent(place.memory, place.offset, step.size);
    effect(
        step, changed, "model_mix",
        {expected(changed), source, number(step.size), number(step.key), number(step.mode == Mode::overwrite ? 1 : 0)},
        step.again + 1);
  }

  void sum_records(const Step& step) {
    const Argument summer = kernel("sum_records", 0);
    set_memory(step, summer, 0, step.memory, step.offset);
    set_numbers(step, summer, 2, {step.size / record_size, step.key});
    launch(step, summer);
    const Extent changed = extent(step.memory, step.offset, step.size);
    effect(step, changed, "model_records", {expected(changed), number(step.size / record_size), number(step.key)});
  }

  void update_atomically(const Step& step) {
    const Argument updater = kernel("update_words", 0);
    const Number operation = static_cast<Number>(step.mode) - static_cast<Number>(Mode::add);
    set_memory(step, updater, 0, step.memory, step.offset);
    set_numbers(step, updater, 2, {step.size / 8, operation, step.key});
    launch(step, updater);
    const Extent changed = extent(step.memory, step.offset, step.size);
    effect(step, changed, "model_update",
           {expected(changed), number(step.size / 8), number(operation), number(step.key)});
  }

  void link(const Step& step) {
    const Argument target = address(step.source, step.source_offset);
    if (step.mode == Mode::by_kernel) {
      const Argument tier = kernel("tie_link", 0);
      set_pointer(step, tier, 0, step.memory, step.offset);
      set_pointer(step, tier, 1, step.source, step.source_offset);
      launch(step, tier);
    } else if (timeline().has(step.id)) {
      call("store_link", {stage(step, link_size), target});
      upload(step, end(step.memory, step.offset), link_size);
    } else {
      call("store_link", {address(step.memory, step.offset), target});
    }
    expect_link(step, target);
  }

  void expect_link(const Step& step, const Argument& target) {
    const Extent changed = extent(step.memory, step.offset, link_size);
    effect(step, changed, "store_link", {expected(changed), target});
  }

  void declare(const Step& step) {
    const Storage kind = object(step.list[0]).kind;
    Argument list = pointers(step.list, step.offset);
    list.number = step.pad;
    const Argument size = size_of("void *", step.list.size() + step.pad);
    if (step.edge != 0) {
      const Argument at_edge = variable(named("list", step.id));
      assign(bytes_type, at_edge.text, "host_memory", {size, size_of("void *"), number(0)});
      call("memcpy", {at_edge, std::exchange(list, at_edge), size});
    }
    call("clSetKernelExecInfo", {kernel("chase_links", step.kernel),
                                 constants(is_svm(kind)   ? "CL_KERNEL_EXEC_INFO_SVM_PTRS"
                                           : is_usm(kind) ? "CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL"
                                                          : "CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT"),
                                 size, list});
    feature();
  }

  void allow(const Step& step) {
    static const std::map<Storage, const char*> flags{
        {Storage::svm_system, "CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM"},
        {Storage::usm_host, "CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL"},
        {Storage::usm_device, "CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL"},
        {Storage::usm_shared, "CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL"}};
    call("clSetKernelExecInfo", {kernel("chase_links", step.kernel), constants(flags.at(step.kind)), size_of("cl_bool"),
                                 list_of("cl_bool", {truth(step.op == Op::allow)})});
    feature();
  }

  void clone(const Step& step) {
    const std::string copy = named("chase_links", step.kernel) + suffix_;
    if (is_new(copy, "clReleaseKernel")) assign("cl_kernel", copy, "clCloneKernel", {kernel("chase_links", step.key)});
    feature();
    arguments_[copy] = arguments_[kernel("chase_links", step.key).text];
  }

  void chase(const Step& step, const Place& last) {
    const Argument chaser = kernel("chase_links", step.kernel);
    set_pointer(step, chaser, 0, step.memory, step.offset);
    set_numbers(step, chaser, 1, {step.hops, step.size, step.key});
    launch(step, chaser);
    if (step.mode == Mode::relink) return expect_link(step, address(last.memory, last.offset));
    expect_mixed(step, last, null());
  }

  // Kernels first and views before their parents, so that nothing outlives what it points to.
  void release_all(const Model& model) {
    block().calls.insert(block().calls.end(), releases_.rbegin(), releases_.rend());
    releases_.clear();
    for (auto each = model.objects().rbegin(); each != model.objects().rend(); ++each) {
      if (each->second.live && !is_plain(each->second.kind)) release(each->second);
    }
    block().call.clear();
  }

  void finish_all() {
    for (const Number index : queues_) call("clFinish", {queue(index)});
  }

  void change_context(const Step& step, const Model& before) {
    finish_all();
    release_all(before);
    queues_.clear();
    unflushed_.clear();
    suffix_ = "b";
    call("use_context", {number(step.mode == Mode::two_devices ? 2 : 1)});
    block().call = "clCreateContext";
  }

  void wind_up() {
    program_.blocks.push_back({0, "The end"});
    if (timeline().gate_shut()) open_gate(timeline());
    finish_all();
    for (const auto& [id, mapping] : model_.mappings()) unmap({.memory = id, .queue = mapping.queue}, mapping);
    if (!model_.mappings().empty()) finish_all();
    call("expect_no_stray_writes", {});
    release_all(model_);
    if (!suffix_.empty()) call("use_context", {number(0)});
  }

  Model model_{Features{}};
  Program program_;
  std::set<Id> awaited_;
  std::set<Number> queues_;
  std::set<Number> unflushed_;
  std::map<Id, Argument> mapped_;
  std::string gate_;
  std::string suffix_;  // Of the names of queues and kernels, once the context has changed.
  std::map<std::string, std::map<Number, Arguments>> arguments_;  // By kernel and index.
  std::vector<Call> held_effects_;
  std::vector<Write> held_writes_;
  std::vector<Call> releases_;
};

}  // namespace

Program program_of(const Sequence& sequence) { return Lowering().lower(sequence); }

}  // namespace svmcheck::explore
