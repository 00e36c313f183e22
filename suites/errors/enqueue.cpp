// The errors that all enqueue calls share: a bad queue, wait list or memory object, and a failed event.
#include "harness/cl/names.hpp"
#include "suites/commands.hpp"
#include "suites/errors/refusals.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

enum class Flaw {
  invalid_queue,
  count_without_list,
  list_without_count,
  invalid_event,
  foreign_event,
  foreign_memory,
  invalid_memory,
  failed_event,
  failing_event
};

struct FlawedCommand {
  const Command* command;
  Flaw flaw;
  cl_int code;
  Way way;
};

struct Condition {
  const char* name;
  Flaw flaw;
  cl_int code;
  const char* when;
};

bool applies(const Condition& condition, const Command& command) {
  const bool on_memory_object = command.kinds[0]->has(trait::buffer_calls) && command.key != "kernel";
  if (condition.flaw == Flaw::foreign_memory) return on_memory_object;
  // An unmap and an image's map are given no object in errors/maps.cpp.
  if (condition.flaw == Flaw::invalid_memory)
    return on_memory_object && command.key != "unmap" && command.key != "map_image";
  // This one call does not list the error.
  if (condition.flaw == Flaw::foreign_event) return command.key != "svm_enqueued_free";
  if (condition.flaw == Flaw::failing_event) return command.key == "map" || command.key == "svm_memcpy";
  return condition.flaw != Flaw::failed_event || command.blocks;
}

Parameters<FlawedCommand> flawed_commands(const std::vector<Condition>& conditions, const Parameters<Way>& if_blocking,
                                          const Parameters<Way>& otherwise) {
  Parameters<FlawedCommand> all;
  std::set<std::string> keys;
  for (const Command& command : all_commands()) {
    if (!keys.insert(command.key).second || command.key == "kernel") continue;
    for (const Condition& condition : conditions) {
      if (!applies(condition, command)) continue;
      // The code for a failed event came with 1.1, after the oldest calls.
      const bool later_code =
          condition.code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && command.kinds[0]->has(trait::buffer_calls);
      const Rule rule = command.rule(condition.name, FaultClass::error_code,
                                     "gives " + cl::error_name(condition.code) + " when " + condition.when + ".",
                                     later_code ? "1.1" : nullptr);
      if (condition.flaw == Flaw::invalid_queue) rule.leave_to_loader();
      for (const Named<Way>& way : command.blocks ? if_blocking : otherwise) {
        all.push_back({command.key + "." + condition.name + (way.name.empty() ? "" : "." + way.name),
                       {&command, condition.flaw, condition.code, way.value},
                       {command.kinds[0]},
                       rule});
      }
    }
  }
  return all;
}

cl::Outcome outcome_of(const Issue& issue, cl::On on, const char* call) {
  try {
    issue.enqueue(on);
    return {call, CL_SUCCESS};
  } catch (const cl::Refused& refused) {
    return refused.outcome();
  }
}

SCENARIO(
    errors, enqueue, std::nullopt,
    once().with(flawed_commands(
        {{"invalid_queue", Flaw::invalid_queue, CL_INVALID_COMMAND_QUEUE, "the queue is not valid"},
         {"count_without_list", Flaw::count_without_list, CL_INVALID_EVENT_WAIT_LIST,
          "the wait list has a length and is NULL"},
         {"list_without_count", Flaw::list_without_count, CL_INVALID_EVENT_WAIT_LIST,
          "there is a wait list and its length is zero"},
         {"invalid_event", Flaw::invalid_event, CL_INVALID_EVENT_WAIT_LIST, "an entry of the wait list is no event"},
         {"foreign_event", Flaw::foreign_event, CL_INVALID_CONTEXT, "an event in the wait list is of another context"},
         {"foreign_memory", Flaw::foreign_memory, CL_INVALID_CONTEXT,
          "the queue and the memory object are of different contexts"},
         {"invalid_memory", Flaw::invalid_memory, CL_INVALID_MEM_OBJECT, "it is given no memory object"}},
        {perhaps_blocking[1], perhaps_blocking[2]}, enqueuing))) {
  const auto [command, flaw, code, way] = parameter();
  const Issue issue = flaw == Flaw::invalid_memory ? command->prepare(*this, adopt_buffer(nullptr, pattern(usual_size)))
                                                   : prepare(*this, *command);
  cl::On on = enqueued(*this, way);
  Latch& done = keep_new<Latch>(flaw == Flaw::foreign_event ? context().sibling().get() : context().get());
  done.open();
  const std::array<cl_event, 2> events{*done.event(), nullptr};
  if (flaw == Flaw::invalid_queue) on.queue = nullptr;
  if (flaw == Flaw::count_without_list) on = on.behind(nullptr, 1);
  if (flaw == Flaw::list_without_count) on = on.behind(events.data(), 0);
  if (flaw == Flaw::invalid_event) on = on.behind(events.data(), 2);
  if (flaw == Flaw::foreign_event) on = on.behind(events.data(), 1);
  if (flaw == Flaw::foreign_memory) {
    switch_context(context().sibling());
    on.queue = queue();
  }

  expect_error(outcome_of(issue, on, command->call), code);
}

SCENARIO(errors, behind_failed_event, std::nullopt,
         once()
             .with(flawed_commands({{"failed_event", Flaw::failed_event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                                     "it blocks, and an event in its wait list has failed"},
                                    {"failing_event", Flaw::failing_event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                                     "it blocks, and an event in its wait list fails meanwhile"}},
                                   {{"", Way::blocking}}, {}))
             .isolated()) {
  const auto [command, flaw, code, way] = parameter();
  const Issue issue = prepare(*this, *command);
  Latch& doomed = latch();
  abandon();
  if (flaw == Flaw::failed_event) {
    doomed.fail();
  } else {
    doomed.fail_within(std::chrono::milliseconds(100));
  }

  expect_error(outcome_of(issue, now().behind(doomed.event()), command->call), code);
}

// What is listed for these calls and cannot be brought about.
const Rule out_of_resources{
    "errors.out_of_resources",
    FaultClass::error_code,
    section::creating_buffers,
    "1.0",
    "Every call here gives CL_OUT_OF_RESOURCES or CL_OUT_OF_HOST_MEMORY when the driver runs short on the device or on "
    "the host.",
    "When a driver runs short is its own affair, and exhausting a machine would harm its other users."};
const Rule allocation_failure{
    "errors.allocation_failure",
    FaultClass::error_code,
    section::creating_buffers,
    "1.0",
    "Calls that make or use a memory object give CL_MEM_OBJECT_ALLOCATION_FAILURE when its storage cannot be had.",
    "It would take more memory than the device has, which svmcheck never asks for."};
const Rule map_failure{"errors.map_failure",
                       FaultClass::error_code,
                       section::mapping,
                       "1.0",
                       "A map gives CL_MAP_FAILURE when the region cannot be put in the host's address space.",
                       "No program can bring that about at will. Every map case fails on this code, which covers the "
                       "buffers for which it is ruled out."};
const Rule misaligned_for_queue{"errors.misaligned_for_queue",
                                FaultClass::error_code,
                                section::transfers,
                                "1.1",
                                "A transfer, fill or map gives CL_MISALIGNED_SUB_BUFFER_OFFSET for a sub-buffer whose "
                                "origin suits another device of the context, and not the queue's.",
                                "It needs two devices of different alignments in one context."};
const Rule image_unfit_for_queue{"errors.image_unfit_for_queue",
                                 FaultClass::error_code,
                                 section::mapping_images,
                                 "1.0",
                                 "clEnqueueMapImage refuses an image whose size or format the queue's device lacks, "
                                 "and any image on a device without images.",
                                 "It needs two devices with different image support in one context."};
const Rule svm_unfit_for_queue{"errors.svm_unfit_for_queue",
                               FaultClass::error_code,
                               section::launching,
                               "2.0",
                               "A launch gives CL_INVALID_OPERATION when an argument is an SVM or system pointer, and "
                               "the queue's device lacks that kind.",
                               "It needs two devices with different SVM support in one context; with one, setting the "
                               "argument may fail first, or the launch is undefined."};
const Rule invalid_pointer_value{
    "errors.invalid_pointer_value",
    FaultClass::error_code,
    section::svm_arguments,
    "2.0",
    "clSetKernelArgSVMPointer and clSetKernelArgMemPointerINTEL give CL_INVALID_ARG_VALUE for a value that is not "
    "valid.",
    "The specification names no value that a driver must recognise as invalid, and USM 1.1 allows all."};
const Rule invalid_property_value{
    "errors.invalid_property_value",
    FaultClass::error_code,
    section::creating_buffers,
    "3.0",
    "clCreateBufferWithProperties gives CL_INVALID_PROPERTY for a value that a property does not take.",
    "The only property in svmcheck's scope is a cl_bool, for which no value is named as invalid."};

}  // namespace
}  // namespace svmcheck
