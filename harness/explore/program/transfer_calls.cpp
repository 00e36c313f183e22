// The calls that copy, fill and read.
#include "harness/explore/program/lowering.hpp"

namespace svmcheck::explore {

void Lowering::transfer(const Step& step, const End& to, const End& from, Number bytes, bool blocks) {
  if (to.pixels || from.pixels) return transfer_pixels(step, to, from, bytes, blocks);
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

void Lowering::copy_rectangle(const Step& step) {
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
          expected(step.source, source.start), number(source.row_pitch), number(source.slice_pitch), number(step.size),
          number(step.rows), number(step.slices)});
}

void Lowering::fill(const Step& step) {
  const Kind* kind = object(step.memory).kind;
  const Argument width = number(step.pattern);
  const Argument pattern{Form::pattern, "", 0, {width, number(step.key), number(fill_variant(step))}};
  const Argument piece = number(step.size / std::max<Number>(step.pieces, 1));
  if (object(step.memory).pixels) {
    fill_pixels(step);
  } else if (is_buffer(kind)) {
    enqueue(step, "clEnqueueFillBuffer",
            {variable(name(step.memory)), pattern, width, advancing(number(step.offset), step), piece});
  } else {
    enqueue(step, is_svm(kind) ? "clEnqueueSVMMemFill" : "clEnqueueMemFillINTEL",
            {advancing(address(step.memory, step.offset), step), pattern, width, piece});
  }
  const Extent filled = extent(step.memory, step.offset, step.size);
  effect(step, filled, "model_fill",
         {expected(filled), number(step.size), width, number(step.key), number(fill_variant(step))});
}

void Lowering::check(const Step& step) {
  const std::string seen = named("seen", step.id);
  const Extent where = extent(step.memory, step.offset, step.size);
  if (step.mode == Mode::in_place) {
    const End own{&host_kind, named("memory", step.memory), step.offset};
    transfer(step, own, end(step.memory, step.offset), step.size, true);
    return compare(own.pointer(), where);
  }
  host_memory(seen, step.size, step);
  call("write_poison", {variable(seen), expected(where), number(step.size)});
  transfer(step, {&host_kind, seen, 0}, end(step.memory, step.offset), step.size, true);
  compare(variable(seen), where);
  recycle(seen, step.size);
}

}  // namespace svmcheck::explore
