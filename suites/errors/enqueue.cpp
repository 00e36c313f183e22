// The errors that all enqueue calls share: a bad queue, wait list or memory object, and a failed event.
#include "harness/cl/names.hpp"
#include "suites/commands.hpp"
#include "suites/errors/refusals.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

struct Condition {
  const char* name;
  cl_int code;
  const char* when;
  cl::On (*spoil)(Case& test, cl::On valid);
  bool (*applies)(const Command& command) = [](const Command&) { return true; };
};

struct FlawedCommand {
  const Command* command;
  Condition condition;
  Way way;
};

bool takes_object(const Command& command) { return command.kinds[0]->has(trait::buffer_calls); }

Parameters<FlawedCommand> flawed_commands(const std::vector<Condition>& conditions, const Parameters<Way>& if_blocking,
                                          const Parameters<Way>& otherwise) {
  Parameters<FlawedCommand> all;
  for (const Command* each : one_command_per_call()) {
    const Command& command = *each;
    for (const Condition& condition : conditions) {
      if (command.key == "kernel" || !condition.applies(command)) continue;
      // The code for a failed event came with 1.1, after the oldest calls.
      const bool later_code = condition.code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && takes_object(command);
      const Rule rule = command.rule(condition.name, FaultClass::error_code,
                                     "gives " + cl::error_name(condition.code) + " when " + condition.when + ".",
                                     later_code ? "1.1" : nullptr);
      if (condition.code == CL_INVALID_COMMAND_QUEUE) rule.leave_to_loader();
      for (const Named<Way>& way : command.blocks ? if_blocking : otherwise) {
        all.push_back({command.key + "." + condition.name + (way.name.empty() ? "" : "." + way.name),
                       {&command, condition, way.value},
                       {command.kinds[0]},
                       rule});
      }
    }
  }
  return all;
}

void expect_refused(Case& test, const FlawedCommand& flawed) {
  const auto [command, condition, way] = flawed;
  const Issue issue = condition.code == CL_INVALID_MEM_OBJECT
                          ? command->prepare(test, test.adopt_buffer(nullptr, test.pattern(Case::usual_size)))
                          : prepare(test, *command);
  const cl::On on = condition.spoil(test, enqueued(test, way));
  cl::Outcome outcome{command->call};
  try {
    issue.enqueue(on);
  } catch (const cl::Refused& refused) {
    outcome = refused.outcome();
  }
  expect_error(outcome, condition.code);
}

// A completed event of the context, followed by an entry that is no event.
const cl_event* wait_list_in(Case& test, const cl::Context& context) {
  Latch& done = test.keep_new<Latch>(context.get());
  done.open();
  return test.keep(std::array<cl_event, 2>{*done.event(), nullptr}).data();
}

cl::On in_other_context(Case& test, cl::On on) {
  test.switch_context(test.context().sibling());
  return cl::On{test.queue(), on.blocking}.signalling(on.event);
}

const std::vector<Condition> bad_arguments{
    {"invalid_queue", CL_INVALID_COMMAND_QUEUE, "the queue is not valid",
     [](Case&, cl::On on) {
       return cl::On{nullptr, on.blocking}.signalling(on.event);
     }},
    {"count_without_list", CL_INVALID_EVENT_WAIT_LIST, "the wait list has a length and is NULL",
     [](Case&, cl::On on) { return on.behind(nullptr, 1); }},
    {"list_without_count", CL_INVALID_EVENT_WAIT_LIST, "there is a wait list and its length is zero",
     [](Case& test, cl::On on) { return on.behind(wait_list_in(test, test.context()), 0); }},
    {"invalid_event", CL_INVALID_EVENT_WAIT_LIST, "an entry of the wait list is no event",
     [](Case& test, cl::On on) { return on.behind(wait_list_in(test, test.context()), 2); }},
    // One call does not list this error.
    {"foreign_event", CL_INVALID_CONTEXT, "an event in the wait list is of another context",
     [](Case& test, cl::On on) { return on.behind(wait_list_in(test, test.context().sibling()), 1); },
     [](const Command& it) { return it.key != "svm_enqueued_free"; }},
    {"foreign_memory", CL_INVALID_CONTEXT, "the queue and the memory object are of different contexts",
     in_other_context, takes_object},
    // An unmap and an image's map are given no object in errors/maps.cpp. Calls on images alone ignore the buffer.
    {"invalid_memory", CL_INVALID_MEM_OBJECT, "it is given no memory object", [](Case&, cl::On on) { return on; },
     [](const Command& it) {
       return takes_object(it) && it.key != "unmap" && (!it.key.ends_with("_image") || it.key == "buffer_to_image");
     }}};

// Each enqueue call is given an invalid queue, wait list or memory object.
SCENARIO(errors, enqueue, std::nullopt,
         once().with(flawed_commands(bad_arguments, {perhaps_blocking[1], perhaps_blocking[2]}, enqueuing))) {
  expect_refused(*this, parameter());
}

template <bool meanwhile>
cl::On behind_failure(Case& test, cl::On on) {
  Latch& doomed = test.latch();
  test.abandon();
  meanwhile ? doomed.fail_within(std::chrono::milliseconds(100)) : doomed.fail();
  return on.behind(doomed.event());
}

const std::vector<Condition> failed_events{
    {"failed_event", CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
     "it blocks, and an event in its wait list has failed", behind_failure<false>,
     [](const Command& it) { return it.blocks; }},
    {"failing_event", CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
     "it blocks, and an event in its wait list fails meanwhile", behind_failure<true>,
     [](const Command& it) { return it.key == "map" || it.key == "svm_memcpy"; }}};

// A blocking call waits for an event that has failed: it must return an error, and not hang.
SCENARIO(errors, behind_failed_event, std::nullopt,
         once().with(flawed_commands(failed_events, {{"", Way::blocking}}, {})).isolated()) {
  expect_refused(*this, parameter());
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
