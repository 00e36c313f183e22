// The calls that make, free, migrate and map memory.
#include "harness/explore/program/lowering.hpp"

namespace svmcheck::explore {

void Lowering::host_memory(const std::string& result, Number size, const Step& step) {
  assign(bytes_type, result, "host_memory",
         {number(size), number(step.align != 0 ? step.align : 128), number(step.skew)});
}

void Lowering::allocate(const Step& step) {
  const Kind* kind = step.kind;
  const std::string memory = named("memory", step.id);
  const Argument context = variable("context");
  const Argument size = number(step.size);
  const Argument contents = expected(step.id, 0);
  assign(bytes_type, contents.text, "plain_memory", {size});
  call("write_pattern", {contents, size, number(step.key)});
  if (is_opaque(kind)) return allocate_opaque(step);
  if (is_plain(kind) || takes_host_ptr(kind)) {
    host_memory(memory, step.size, step);
  } else if (!is_buffer(kind)) {
    Arguments arguments{context, is_svm(kind) ? flags_of(kind, step.mode) : null(), size, number(step.align)};
    if (kind->allocator->takes_device) arguments.insert(arguments.begin() + 1, variable("device"));
    assign(bytes_type, memory, kind->allocator->call, arguments);
  }
  if (is_svm(kind) || is_usm(kind)) {
    feature();
    call("expect_aligned", {variable(memory), number(object(step.id).alignment)});
  }
  if (is_direct(kind) || takes_host_ptr(kind)) call("memcpy", {variable(memory), contents, size});
  if (kind == &host_kind && step.mode == Mode::read_only) call("seal", {variable(memory), size});
  if (is_buffer(kind)) create_buffer(step);
  if (timeline().has(step.id)) {
    call("memcpy", {stage(step, step.size), contents, size});
    upload(step, end(step.id, 0), step.size);
  }
  program_.writes.push_back({object(step.id).extent, block().call});
}

void Lowering::allocate_opaque(const Step& step) {
  const std::string buffer = named("buffer", step.id);
  program_.variables[buffer] = "cl_mem";
  assign(bytes_type, named("memory", step.id), "make_kind",
         {{Form::text, std::string(step.kind->name)},
          queue(step.queue),
          expected(step.id, 0),
          number(step.size),
          {Form::address, buffer}});
}

// The driver never gets the expected bytes themselves.
Argument Lowering::stage(const Step& step, Number size) {
  host_memory(named("staging", step.id), size, {});
  return variable(named("staging", step.id));
}

// Before OpenCL 3.0, a blocking write need not be complete when it returns.
void Lowering::upload(const Step& step, const End& to, Number size) {
  const End staging{&host_kind, named("staging", step.id), 0};
  transfer(step, to, staging, size, true);
  call("write_pattern", {staging.pointer(), number(std::min<Number>(size, 4096)), number(0)});
  call("clFinish", {queue(step.queue)});
  recycle(staging.name, size);
}

// A worker's memory is limited. A reproducer leaves this call out.
void Lowering::recycle(const std::string& block_name, Number size) {
  if (size >= 1 << 20) call("recycle", {variable(block_name)});
}

void Lowering::create_buffer(const Step& step) {
  const Argument host = takes_host_ptr(step.kind) ? address(step.id, 0) : null();
  Arguments arguments{variable("context"), flags_of(step.kind, step.mode), number(step.size), host};
  Arguments properties(step.kind->properties.empty() ? step.properties : 0, number(0));
  for (const Number entry : step.kind->properties) properties.push_back(spelled(entry));
  if (!properties.empty()) arguments.insert(arguments.begin() + 1, list_of("cl_ulong", properties));
  assign("cl_mem", name(step.id), properties.empty() ? "clCreateBuffer" : "clCreateBufferWithProperties", arguments);
  feature();
  if (has_address(step.kind)) {
    program_.variables[named("memory", step.id)] = bytes_type;
    call("clGetMemObjectInfo", {variable(name(step.id)),
                                SVMCHECK_CONSTANT(CL_MEM_DEVICE_ADDRESS_EXT),
                                size_of("cl_ulong"),
                                {Form::address, named("memory", step.id)},
                                null()});
  }
  if (step.kind->has(trait::copied)) call("write_poison", {host, expected(step.id, 0), number(step.size)});
}

void Lowering::make_view(const Step& step) {
  if (step.mode == Mode::image) {
    assign("cl_mem", name(step.id), "make_image",
           {variable("context"), flags_of(nullptr, Mode::none), number(step.size / pixel_size), number(1), number(1),
            number(0), number(0), variable(name(step.memory)), null()});
    block().call = "clCreateImage";
    return;
  }
  if (object(step.id).sub_buffer) {
    assign("cl_mem", name(step.id), "clCreateSubBuffer",
           {variable(name(step.memory)), number(0), SVMCHECK_CONSTANT(CL_BUFFER_CREATE_TYPE_REGION),
            list_of("size_t", {number(step.offset), number(step.size)})});
  } else {
    assign(
        "cl_mem", name(step.id), "clCreateBuffer",
        {variable("context"), flags_of(object(step.id).kind, Mode::none), number(step.size), address(step.memory, 0)});
  }
  feature();
}

void Lowering::release(const Object& memory) {
  if (is_buffer(memory.kind) || memory.kind == &image_kind)
    call("clReleaseMemObject", {variable(name(memory.id))});
  else
    call(is_svm(memory.kind) ? "clSVMFree" : "clMemBlockingFreeINTEL", {variable("context"), address(memory.id, 0)});
  feature();
}

void Lowering::hand_over(const Step& step) {
  const std::string offer = named("offer", step.id);
  assign("void *", offer, "expect_offer", {number(step.list.size()), pointers(step.list)});
  enqueue(step, "clEnqueueSVMFree",
          {number(step.list.size()), pointers(step.list), {Form::constants, "take_over"}, variable(offer)});
}

// The event is the fill's.
void Lowering::discard(Step step) {
  const Id id = std::exchange(step.id, 0);
  migrate(step);
  const std::string migration = block().call;
  const Object& memory = object(step.list[0]);
  fill({.op = Op::fill,
        .id = id,
        .memory = memory.id,
        .size = memory.size(),
        .key = step.key,
        .pattern = 1,
        .queue = step.queue});
  block().call = migration;
}

void Lowering::migrate(const Step& step) {
  const Kind* kind = object(step.list[0]).kind;
  Argument flags = step.mode == Mode::to_host ? SVMCHECK_CONSTANT(CL_MIGRATE_MEM_OBJECT_HOST) : number(0);
  if (step.mode == Mode::discard) flags = SVMCHECK_CONSTANT(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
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

void Lowering::map(const Step& step) {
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
  if (memory.pixels) return map_pixels(step);
  if (!buffer) return enqueue(step, "clEnqueueSVMMap", {blocking, flags, target, number(step.size)});
  enqueue(step, "clEnqueueMapBuffer", {target, blocking, flags, number(step.offset), number(step.size)},
          mapped_[step.id].text);
  if (memory.kind->has(trait::host_ptr)) call("expect_pointer", {mapped_[step.id], address(mapped.root, mapped.begin)});
}

void Lowering::unmap(const Step& step, const Mapping& mapping) {
  const Argument& pointer = mapped_.at(step.memory);
  if (is_svm(object(mapping.memory).kind))
    enqueue(step, "clEnqueueSVMUnmap", {pointer});
  else
    enqueue(step, "clEnqueueUnmapMemObject", {variable(name(mapping.memory)), pointer});
  if (mapping.mode != Mode::read) program_.writes.push_back({mapping.extent, block().call});
}

void Lowering::touch(const Step& step) {
  const Extent where = extent(step.memory, step.offset, step.size);
  const End place = end(step.memory, step.offset);
  const Argument bytes = place.pointer();
  if (is_fine(place.kind) && timeline().latch_shut()) program_.host_works_behind_latch = true;
  if (step.op == Op::look) return compare(bytes, where);
  call("write_pattern", {bytes, number(step.size), number(step.key)});
  effect(step, where, "write_pattern", {expected(where), number(step.size), number(step.key)});
}

}  // namespace svmcheck::explore
