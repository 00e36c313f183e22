// The simplest use of each call that other cases rest on.
#include "harness/testing/basics.hpp"

#include "suites/callbacks.hpp"
#include "suites/chase/addresses.hpp"
#include "suites/commands.hpp"
#include "suites/exec_info/indirect.hpp"
#include "suites/images/image.hpp"

namespace svmcheck {
namespace {

Rule basic_rule(const char* id, Section section, const char* since, const char* text) {
  return {std::string("basics.") + id, FaultClass::error_code, section, since, text};
}

void use_queue(Case& test) {
  Latch& held = test.latch();
  cl_event* const done = test.event();
  check(cl::api::clEnqueueMarkerWithWaitList(test.queue(), 1, held.event(), nullptr));
  check(cl::api::clEnqueueBarrierWithWaitList(test.queue(), 0, nullptr, done));
  on_completion(*done, [] {});
  held.open();
  check(cl::api::clFlush(test.queue()));
  check(cl::api::clWaitForEvents(1, done));
  test.finish();
}

void build_kernels(Case& test) {
  scrambler(test);
  test.kernel("pieces.cl", "digest_pieces");
  if (test.device().has_svm()) address_noter(test);
  if (test.device().has_svm(CL_DEVICE_SVM_ATOMICS) && test.device().has_feature("__opencl_c_atomic_scope_all_devices"))
    test.kernel("atomics.cl", "take_work");
}

void launch_with_set(Case& test) {
  Indirect indirect(test, kind_named("buffer"), {&test.allocate()});
  indirect.run(indirect.kernel().declare(indirect.targets()), test.later());
}

void migrate_usm_to_host(Case& test) {
  Memory& memory = test.allocate();
  for (int round = 0; round < 2; ++round) {
    memory.scramble(test.later(), memory.whole());
    memory.migrate(test.later(), CL_MIGRATE_MEM_OBJECT_HOST);
    test.finish();
  }
}

Basic of_command(const Command& command) {
  const auto use = [&command](Case& test) {
    prepare(test, command).enqueue(test.later());
    test.finish();
  };
  return {command.rule("accepted", FaultClass::error_code, "succeeds in its simplest valid use."),
          {command.call},
          use,
          {command.kinds[0]}};
}

// Those that are cases of their own.
Parameters<Basic> listed_basics() {
  Parameters<Basic> all{
      {"usm_to_host",
       {{"usm_migrate.to_host", FaultClass::error_code, section::usm, not_settled,
         "clEnqueueMigrateMemINTEL takes CL_MIGRATE_MEM_OBJECT_HOST, each time that it is given."},
        {"clEnqueueMigrateMemINTEL"},
        migrate_usm_to_host,
        kinds_with(trait::usm_calls | trait::migrates)}},
      {"queue",
       {basic_rule("queue", section::events, "1.2",
                   "Queues, user events, markers, barriers and event callbacks can be made and waited for."),
        {"clCreateCommandQueue", "clCreateUserEvent", "clSetUserEventStatus", "clSetEventCallback", "clFlush",
         "clFinish", "clWaitForEvents", "clEnqueueMarkerWithWaitList", "clEnqueueBarrierWithWaitList"},
        use_queue,
        any::plain_buffer}},
      {"kernels",
       {basic_rule("kernels", section::launching, "1.0",
                   "A device with a compiler builds kernels that use only what it claims."),
        {"clCreateProgramWithSource", "clBuildProgram", "clCreateKernel"},
        build_kernels,
        any::plain_buffer}},
      {"argument",
       {basic_rule("argument", section::arguments, "1.0",
                   "Memory of each kind that a device claims can be set as a kernel's argument."),
        {"clSetKernelArg", "clSetKernelArgSVMPointer", "clSetKernelArgMemPointerINTEL",
         "clSetKernelArgDevicePointerEXT"},
        [](Case& test) {
          const Memory& memory = test.allocate();
          Launch& launch = scrambler(test).with(memory);
          if (memory.kind().has(trait::pointers)) launch.with(PointerInto{memory});
        },
        all_kinds(),
        false}}};
  for (const Command* command : one_command_per_call()) {
    // Its only flag that every version of the extension takes is the one above.
    if (command->type != CL_COMMAND_MIGRATEMEM_INTEL) all.push_back({command->key, of_command(*command)});
  }
  all.push_back({"image",
                 {basic_rule("image", section::mapping_images, "1.2", "An image of a listed format can be made."),
                  {"clCreateImage", "clGetSupportedImageFormats"},
                  [](Case& test) { test.keep_new<Image>(test, CL_MEM_OBJECT_IMAGE2D, CL_MEM_COPY_HOST_PTR); },
                  any::plain_buffer}});
  all.push_back({"allocation",
                 {basic_rule("allocation", section::creating_buffers, "1.0",
                             "A few pages of each kind of memory that a device claims can be allocated."),
                  {},
                  [](Case& test) { test.allocate(); },
                  all_kinds(),
                  false}});
  for (Named<Basic>& each : all) {
    each.kinds = each.value.kinds;
    each.rule = each.value.rule;
  }
  return all;
}

// The simplest valid use of each call succeeds.
SCENARIO(claims, basics, std::nullopt, once().with(listed_basics())) { parameter().use(*this); }

const Basics all_basics([] {
  std::vector<Basic> all;
  for (const Named<Basic>& each : listed_basics()) all.push_back(each.value);
  const std::vector<std::string_view> calls{"clSetKernelExecInfo", "clEnqueueNDRangeKernel"};
  for (const auto& [family, rule] :
       {std::pair(trait::svm_calls, svm_declared), std::pair(trait::usm_calls, usm_declared),
        std::pair(trait::buffer_calls, addresses_declared)})
    all.push_back({rule, calls, launch_with_set, kinds_with(family | trait::declared, trait::view), false});
  return all;
});

}  // namespace
}  // namespace svmcheck
