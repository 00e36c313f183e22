// The calls in which a misdeed can happen.
#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "tests/layers/misbehaving/misbehaving.hpp"

namespace misbehaving {
namespace {

template <class Object>
Object* refusal(cl_int* error) {
  if (error != nullptr) *error = CL_OUT_OF_RESOURCES;
  return nullptr;
}

bool is_chosen_map(size_t offset) {
  static std::atomic<bool> primed = setting("MISBEHAVE_AFTER_OFFSET").empty();
  const std::string place = std::to_string(offset);
  const bool chosen = primed && (setting("MISBEHAVE_OFFSET").empty() || setting("MISBEHAVE_OFFSET") == place);
  if (setting("MISBEHAVE_AFTER_OFFSET") == place) primed = true;
  return chosen;
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                 size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event, cl_int* error) {
  if (setting("MISBEHAVE_CALL") == "kernel") std::thread(misbehave_in, "kernel").join();
  const Answer answer = is_chosen_map(offset) ? misbehave_in("clEnqueueMapBuffer") : Answer::honest;
  wait_for_shared_device();
  if (answer == Answer::error) return refusal<void>(error);
  void* mapped = layer::below().clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, wait_count, wait_list,
                                                   event, error);
  if (answer == Answer::corrupt && mapped != nullptr && blocking == CL_TRUE) ++*static_cast<unsigned char*>(mapped);
  return mapped;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  if (misbehave_in("clGetDeviceIDs") == Answer::error) return CL_DEVICE_NOT_FOUND;
  return layer::below().clGetDeviceIDs(platform, type, room, devices, count);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, size_t, void*), void* user_data, cl_int* error) {
  if (misbehave_in("clCreateContext") == Answer::error || !may_have_context()) return refusal<_cl_context>(error);
  return layer::below().clCreateContext(properties, count, devices, notify, user_data, error);
}

cl_int release_context(cl_context context) {
  if (misbehave_in("clReleaseContext") == Answer::error) return CL_OUT_OF_RESOURCES;
  return layer::below().clReleaseContext(context);
}

cl_int release_program(cl_program program) {
  if (misbehave_in("clReleaseProgram") == Answer::error) return CL_OUT_OF_RESOURCES;
  return layer::below().clReleaseProgram(program);
}

// The event is completed whatever the status, and the misdeed comes well after its waiters have gone on.
cl_int set_user_event_status(cl_event event, cl_int status) {
  if (setting("MISBEHAVE_CALL") != "clSetUserEventStatus") return layer::below().clSetUserEventStatus(event, status);
  const cl_int code = layer::below().clSetUserEventStatus(event, CL_COMPLETE);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  return misbehave_in("clSetUserEventStatus") == Answer::error ? CL_OUT_OF_RESOURCES : code;
}

[[gnu::constructor]] void loading() { misbehave_in("load"); }
[[gnu::destructor]] void exiting() { misbehave_in("exit"); }

}  // namespace
}  // namespace misbehaving

void layer::install(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = misbehaving::map_buffer;
  table.clGetDeviceIDs = misbehaving::get_device_ids;
  table.clCreateContext = misbehaving::create_context;
  table.clReleaseContext = misbehaving::release_context;
  table.clReleaseProgram = misbehaving::release_program;
  table.clSetUserEventStatus = misbehaving::set_user_event_status;
  misbehaving::spoil_commands(table);
  misbehaving::disguise_devices(table);
}
