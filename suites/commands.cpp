#include "suites/commands.hpp"

#include <algorithm>

#include "suites/callbacks.hpp"
#include "suites/images/commands.hpp"
#include "suites/rectangle.hpp"

namespace svmcheck {
namespace {

const Range command_range = paged({128, 4096});
constexpr Rectangle command_rectangle{{40, 10, 3}, {{8, 1, 1}, 64, 768}, {{4, 2, 0}, 96, 1152}};

Issue on_memory(Memory& memory, std::function<void(cl::On)> enqueue) {
  return {.enqueue = std::move(enqueue),
          .precede = [&memory](cl::On on) { memory.scramble(on, memory.whole()); },
          .verify = [&memory](cl_command_queue queue) { memory.expect_read_gives(queue); }};
}

template <class Start>
Issue toward_host(Memory& memory, Start start) {
  const auto arrival = std::make_shared<const Arrival*>();
  Issue issue = on_memory(memory, [=](cl::On on) { *arrival = &start(on); });
  issue.completed = [=] { (*arrival)->expect_right(); };
  return issue;
}

template <class Start>
Issue from_host(Memory& memory, Start start) {
  const auto source = std::make_shared<const HostBlock*>();
  Issue issue = on_memory(memory, [=](cl::On on) { *source = &start(on); });
  issue.completed = [=] { alter(**source, 1); };
  issue.precede = [&memory](cl::On on) { memory.write(on, memory.whole()); };
  return issue;
}

Issue prepare_read(Case& /*test*/, Memory& memory) {
  return toward_host(memory, [&memory](cl::On on) -> Arrival& { return memory.start_read(on, command_range); });
}

Issue prepare_write(Case& /*test*/, Memory& memory) {
  return from_host(memory, [&memory](cl::On on) -> const HostBlock& { return memory.write(on, command_range); });
}

Issue prepare_read_rectangle(Case& test, Memory& memory) {
  return toward_host(memory,
                     [&](cl::On on) -> Arrival& { return read_rectangle(test, on, memory, command_rectangle); });
}

Issue prepare_write_rectangle(Case& test, Memory& memory) {
  return from_host(memory,
                   [&](cl::On on) -> const HostBlock& { return write_rectangle(test, on, memory, command_rectangle); });
}

Issue prepare_copy(Case& test, Memory& memory) {
  Memory& source = test.allocate();
  Issue issue = on_memory(memory, [&](cl::On on) { memory.copy_from(on, command_range, source, 64); });
  issue.precede = [&source](cl::On on) { source.scramble(on, source.whole()); };
  return issue;
}

Issue prepare_copy_rectangle(Case& test, Memory& memory) {
  const Memory& source = test.allocate();
  return on_memory(memory, [&](cl::On on) { copy_rectangle(on, source, memory, command_rectangle); });
}

// The pattern is the caller's again as soon as the call returns.
Issue prepare_fill(Case& /*test*/, Memory& memory) {
  return on_memory(memory, [&memory](cl::On on) { alter(memory.fill(on, command_range, 16), 1); });
}

template <cl_map_flags flags>
Issue prepare_map(Case& /*test*/, Memory& memory) {
  const auto mapping = std::make_shared<std::optional<Mapping>>();
  Issue issue = on_memory(memory, [&memory, mapping](cl::On on) { *mapping = memory.map(on, flags, command_range); });
  issue.completed = [mapping] {
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION) mapping->value().expect_current();
    if (flags != CL_MAP_READ) mapping->value().write();
  };
  issue.verify = [&memory, mapping](cl_command_queue queue) {
    mapping->value().unmap({queue});
    memory.expect_read_gives(queue);
  };
  return issue;
}

Issue prepare_unmap(Case& test, Memory& memory) {
  Mapping mapping = memory.map(test.now(), CL_MAP_WRITE, command_range).write();
  Issue issue = on_memory(memory, [mapping](cl::On on) mutable { mapping.unmap(on); });
  // No command may touch mapped memory.
  Memory& other = test.allocate();
  issue.precede = [&other](cl::On on) { other.scramble(on, other.whole()); };
  return issue;
}

Issue prepare_migration(Case& /*test*/, Memory& memory) {
  const cl_mem_migration_flags flags = memory.kind().has(trait::usm_calls) ? CL_MIGRATE_MEM_OBJECT_HOST : 0;
  return on_memory(memory, [&memory, flags](cl::On on) { memory.migrate(on, flags); });
}

Issue prepare_kernel(Case& test, Memory& memory) {
  // A first launch may take a compiler's time, in which a wrong order would pass unseen.
  memory.scramble(test.later(), command_range);
  test.finish();
  return on_memory(memory, [&memory](cl::On on) { memory.scramble(on, command_range); });
}

// With a callback that frees nothing, so that the memory can still be looked at.
Issue prepare_free_callback(Case& test, Memory& memory) {
  void** const list = &test.keep<void*>(memory.address());
  Callbacks& log = Callbacks::make();
  Issue issue = on_memory(memory, [list, &log](cl::On on) {
    const auto note = [](cl_command_queue /*queue*/, cl_uint count, void** /*pointers*/, void* data) {
      static_cast<Callbacks*>(data)->add(count);
    };
    check(cl::api::clEnqueueSVMFree(on.queue, 1, list, +note, log.for_next_call(), SVMCHECK_EVENTS(on)));
  });
  issue.verify = [&log](cl_command_queue /*queue*/) {
    expect_true(log.come_to(1), FaultClass::ordering, "clEnqueueSVMFree", "The callback did not run exactly once.");
  };
  return issue;
}

// The list lasts. That it need not is tested in suites/svm, where a driver that reads it late frees nothing wild.
Issue prepare_free(Case& test, Memory& memory) {
  void** const list = &test.keep<void*>(memory.address());
  Issue issue = on_memory(memory, [&memory, list](cl::On on) {
    check(cl::api::clEnqueueSVMFree(on.queue, 1, list, nullptr, nullptr, SVMCHECK_EVENTS(on)));
    memory.raw().give_up();
  });
  issue.verify = [](cl_command_queue /*queue*/) {};
  return issue;
}

std::vector<Command> listed_commands() {
  struct Use {
    const char* name;
    Issue (*prepare)(Case&, Memory&);
    Kinds kinds = any::plain_buffer;
  };
  std::vector<Command> all;
  const auto add = [&](const ApiCall& call, cl_command_type type, bool blocks, const std::vector<Use>& uses) {
    for (const Use& use : uses) all.push_back({call, type, blocks, use.name, use.prepare, use.kinds});
  };
  const auto maps = [](const Kinds& kinds) {
    return std::vector<Use>{{"map", prepare_map<CL_MAP_READ>, kinds},
                            {"map_write", prepare_map<CL_MAP_WRITE>, {kinds[0]}},
                            {"map_invalidate", prepare_map<CL_MAP_WRITE_INVALIDATE_REGION>, {kinds[0]}}};
  };
  const Kinds buffers = any::plain_buffer | any::host_ptr_buffer;
  const Kinds& images = any::host_ptr_buffer;
  add({"read_buffer", "clEnqueueReadBuffer", section::transfers, "1.0"}, CL_COMMAND_READ_BUFFER, true,
      {{"read", prepare_read, buffers}});
  add({"write_buffer", "clEnqueueWriteBuffer", section::transfers, "1.0"}, CL_COMMAND_WRITE_BUFFER, true,
      {{"write", prepare_write, buffers}});
  add({"copy_buffer", "clEnqueueCopyBuffer", section::copying, "1.0"}, CL_COMMAND_COPY_BUFFER, false,
      {{"copy", prepare_copy}});
  add({"read_rect", "clEnqueueReadBufferRect", section::rectangles, "1.1"}, CL_COMMAND_READ_BUFFER_RECT, true,
      {{"read_rect", prepare_read_rectangle}});
  add({"write_rect", "clEnqueueWriteBufferRect", section::rectangles, "1.1"}, CL_COMMAND_WRITE_BUFFER_RECT, true,
      {{"write_rect", prepare_write_rectangle}});
  add({"copy_rect", "clEnqueueCopyBufferRect", section::copying_rectangles, "1.1"}, CL_COMMAND_COPY_BUFFER_RECT, false,
      {{"copy_rect", prepare_copy_rectangle}});
  add({"fill_buffer", "clEnqueueFillBuffer", section::filling, "1.2"}, CL_COMMAND_FILL_BUFFER, false,
      {{"fill", prepare_fill}});
  add({"map", "clEnqueueMapBuffer", section::mapping, "1.0"}, CL_COMMAND_MAP_BUFFER, true, maps(any::buffer_storage));
  add({"map_image", "clEnqueueMapImage", section::mapping_images, "1.0"}, CL_COMMAND_MAP_IMAGE, true,
      {{"map_image", prepare_map_image, images}, {"map_image_write", prepare_map_image_for_writing, images}});
  add({"read_image", "clEnqueueReadImage", section::image_transfers, "1.0"}, CL_COMMAND_READ_IMAGE, true,
      {{"read_image", prepare_read_image, images}});
  // That it blocks is checked in suites/images.
  add({"write_image", "clEnqueueWriteImage", section::image_transfers, "1.0"}, CL_COMMAND_WRITE_IMAGE, false,
      {{"write_image", prepare_write_image, images}});
  add({"fill_image", "clEnqueueFillImage", section::filling_images, "1.2"}, CL_COMMAND_FILL_IMAGE, false,
      {{"fill_image", prepare_fill_image, images}});
  add({"copy_image", "clEnqueueCopyImage", section::copying_images, "1.0"}, CL_COMMAND_COPY_IMAGE, false,
      {{"copy_image", prepare_copy_image, images}});
  add({"image_to_buffer", "clEnqueueCopyImageToBuffer", section::images_and_buffers, "1.0"},
      CL_COMMAND_COPY_IMAGE_TO_BUFFER, false, {{"image_to_buffer", prepare_image_to_buffer, images}});
  add({"buffer_to_image", "clEnqueueCopyBufferToImage", section::images_and_buffers, "1.0"},
      CL_COMMAND_COPY_BUFFER_TO_IMAGE, false, {{"buffer_to_image", prepare_buffer_to_image, images}});
  add({"unmap", "clEnqueueUnmapMemObject", section::unmapping, "1.0"}, CL_COMMAND_UNMAP_MEM_OBJECT, false,
      {{"unmap", prepare_unmap, buffers}, {"unmap_image", prepare_unmap_image, images}});
  add({"migrate", "clEnqueueMigrateMemObjects", section::migrating, "1.2"}, CL_COMMAND_MIGRATE_MEM_OBJECTS, false,
      {{"migrate", prepare_migration}});
  add({"kernel", "clEnqueueNDRangeKernel", section::launching, "1.0"}, CL_COMMAND_NDRANGE_KERNEL, false,
      {{"kernel", prepare_kernel, any::host_ptr_buffer | any::allocated_svm}});
  add({"svm_memcpy", "clEnqueueSVMMemcpy", section::svm_memcpy, "2.0"}, CL_COMMAND_SVM_MEMCPY, true,
      {{"read", prepare_read, any::allocated_svm},
       {"write", prepare_write, any::coarse_svm},
       {"copy", prepare_copy, any::coarse_svm | any::system_svm}});
  add({"svm_fill", "clEnqueueSVMMemFill", section::svm_fill, "2.0"}, CL_COMMAND_SVM_MEMFILL, false,
      {{"fill", prepare_fill, any::allocated_svm}});
  add({"svm_map", "clEnqueueSVMMap", section::svm_map, "2.0"}, CL_COMMAND_SVM_MAP, true, maps(any::allocated_svm));
  add({"svm_unmap", "clEnqueueSVMUnmap", section::svm_unmap, "2.0"}, CL_COMMAND_SVM_UNMAP, false,
      {{"unmap", prepare_unmap, any::allocated_svm}});
  add({"svm_migrate", "clEnqueueSVMMigrateMem", section::svm_migrate, "2.1"}, CL_COMMAND_SVM_MIGRATE_MEM, false,
      {{"migrate", prepare_migration, any::coarse_svm}});
  add({"svm_enqueued_free", "clEnqueueSVMFree", section::svm_enqueued_free, "2.0"}, CL_COMMAND_SVM_FREE, false,
      {{"free", prepare_free, any::coarse_svm}, {"free_callback", prepare_free_callback, any::coarse_svm}});
  add({"usm_memcpy", "clEnqueueMemcpyINTEL", section::usm, "1.0"}, CL_COMMAND_MEMCPY_INTEL, true,
      {{"read", prepare_read, any::device_usm}, {"write", prepare_write, any::device_usm}});
  add({"usm_fill", "clEnqueueMemFillINTEL", section::usm, "1.0"}, CL_COMMAND_MEMFILL_INTEL, false,
      {{"fill", prepare_fill, any::device_usm}});
  add({"usm_migrate", "clEnqueueMigrateMemINTEL", section::usm, "1.0"}, CL_COMMAND_MIGRATEMEM_INTEL, false,
      {{"migrate", prepare_migration, any::shared_usm}});
  return all;
}

}  // namespace

Rule ApiCall::rule(const std::string& aspect, FaultClass fault_class, const std::string& text,
                   const char* firm_since) const {
  return {key + "." + aspect, fault_class, section, firm_since != nullptr ? firm_since : since, call + (" " + text)};
}

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands = listed_commands();
  return commands;
}

const ApiCall& enqueue_call(std::string_view key) {
  const auto found = std::ranges::find(all_commands(), key, &Command::key);
  if (found == all_commands().end()) throw std::logic_error("there is no call " + std::string(key));
  return *found;
}

std::vector<const Command*> one_command_per_call() {
  std::vector<const Command*> firsts;
  for (const Command& command : all_commands()) {
    if (firsts.empty() || firsts.back()->key != command.key) firsts.push_back(&command);
  }
  return firsts;
}

Issue prepare(Case& test, const Command& command) { return command.prepare(test, test.allocate()); }

}  // namespace svmcheck
