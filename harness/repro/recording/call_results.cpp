// The way back: the objects, memory and answers that a call gave.
#include <fmt/format.h>

#include <cstring>

#include "harness/repro/recording/call_writer.hpp"
#include "harness/repro/recording/constants.hpp"

namespace svmcheck::repro {
namespace {

constexpr std::size_t most_answers = 16;

template <class T>
const T& at_argument(std::uint64_t address, std::size_t index = 0) {
  return cl::from_number<const T*>(address)[index];
}

bool is_word(std::string_view answer) { return answer.starts_with("word") || answer.starts_with("*(cl_uint"); }

// Undefined memory often holds zeros, and a zero that the host then writes would go unseen.
void scribble(std::uintptr_t address, std::size_t size) { std::memset(cl::from_number<void*>(address), 0xd5, size); }

std::size_t pixel_size(const cl_image_format& format) {
  const cl_channel_type type = format.image_channel_data_type;
  const bool narrow =
      type == CL_UNORM_INT8 || type == CL_SNORM_INT8 || type == CL_SIGNED_INT8 || type == CL_UNSIGNED_INT8;
  const bool wide = type == CL_FLOAT || type == CL_SIGNED_INT32 || type == CL_UNSIGNED_INT32;
  const std::size_t channels = format.image_channel_order == CL_R ? 1 : format.image_channel_order == CL_RG ? 2 : 4;
  return channels * (narrow ? 1 : wide ? 4 : 2);
}

// The images of a 1D array are counted where rows would be, and lie a slice pitch apart.
Rows rows_of(const cl::Call& call, const Written& written, std::size_t pixel) {
  const auto extent = [&](std::size_t i) { return at_argument<std::size_t>(call["extent"], i); };
  const auto pitch = [&](const char* name) { return call[name] != 0 ? at_argument<std::size_t>(call[name]) : 0; };
  Rows rows{extent(0) * pixel,    extent(1),          extent(2),         pitch("row_pitch"),
            pitch("slice_pitch"), written.outputs[6], written.outputs[7]};
  cl_mem_object_type type = 0;
  cl::api::clGetMemObjectInfo(cl::from_number<cl_mem>(call[cl::Role::mem]), CL_MEM_TYPE, sizeof type, &type, nullptr);
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) std::swap(rows.rows, rows.slices);
  return rows;
}

}  // namespace

void CallWriter::learn_output(const cl::Call& call, std::size_t index, const std::string& variable) {
  const cl::Role role = call.signature.parameters[index].role;
  const std::uint64_t at = call.arguments[index];
  if (role == cl::Role::event_out) {
    handles_[at_argument<std::uintptr_t>(at)] = {variable, cl::Role::event};
  } else if (role == cl::Role::devices_out) {
    for (std::size_t i = 0; i < call["count"]; ++i)
      handles_.try_emplace(at_argument<std::uintptr_t>(at, i), fmt::format("{}[{}]", variable, i), cl::Role::device);
  } else if (variable.starts_with("answers")) {
    for (std::size_t i = std::min<std::size_t>(most_answers, call["value_size"] / sizeof(cl_ulong)); i-- > 0;)
      answers_.emplace_back(fmt::format("{}[{}]", variable, i), at_argument<cl_ulong>(at, i));
  } else {
    answers_.emplace_back(variable, is_word(variable)              ? at_argument<cl_uint>(at)
                                    : variable.starts_with("size") ? at_argument<std::size_t>(at)
                                                                   : at_argument<cl_ulong>(at));
  }
  handles_.erase(0);
  // A case may wait by asking, and a recording's first question finds the command complete.
  if (role == cl::Role::answer && call[cl::Role::constant] == CL_EVENT_COMMAND_EXECUTION_STATUS &&
      at_argument<cl_int>(at) == CL_COMPLETE)
    script_.act(fmt::format("poll_event({})", name_of(call[cl::Role::event])), "");
  if (role != cl::Role::answer || call[cl::Role::constant] != CL_MEM_DEVICE_ADDRESS_EXT) return;
  std::size_t size = 0;
  cl::api::clGetMemObjectInfo(cl::from_number<cl_mem>(call[cl::Role::mem]), CL_MEM_SIZE, sizeof size, &size, nullptr);
  const auto& [name, address] = answers_.back();
  places_.add({Place::Sort::allocation, static_cast<std::uintptr_t>(address), size, "(unsigned char *)" + name});
}

void CallWriter::learn_memory(const cl::Call& call, const Written& written) {
  using enum Place::Sort;
  const std::string_view name = call.signature.name;
  const std::uintptr_t address = call[cl::Role::address];
  const std::uintptr_t made = call.returned;
  const std::size_t size = call["size"];
  const bool writable = (call[cl::Role::map_flags] & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  const bool undefined = (call[cl::Role::map_flags] & CL_MAP_WRITE_INVALIDATE_REGION) != 0 || written.first_use;
  const bool scribbles = writable && undefined && call[cl::Role::blocking] != 0 && name != "clEnqueueMapImage";
  if (scribbles) scribble(name == "clEnqueueSVMMap" ? address : made, size);
  if (name == "clEnqueueMapBuffer") {
    places_.add({mapping, made, size, written.result, writable, true, call[cl::Role::mem]});
  } else if (name == "clEnqueueMapImage") {
    const Rows rows = rows_of(call, written, pixel_sizes_[call[cl::Role::mem]]);
    const std::size_t span = (rows.slices - 1) * rows.slice_pitch + (rows.rows - 1) * rows.row_pitch + rows.width;
    places_.add({mapping, made, span, written.result, writable, true, call[cl::Role::mem], rows});
  } else if (name == "clEnqueueSVMMap") {
    places_.add({mapping, address, size, places_.name_of(address, false), writable});
  } else if (call.signature.result == cl::Role::address) {
    const bool fine = (call[cl::Role::mem_flags] & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
    const bool hosts = fine || (call.signature.extension && name != "clDeviceMemAllocINTEL");
    if (hosts) scribble(made, size);
    if (!hosts) unused_.insert(written.result);
    places_.add({allocation, made, size, written.result, hosts});
  } else if (name.starts_with("clCreateBuffer") && address == 0) {
    unused_.insert(written.result);
  } else if (name.starts_with("clCreateBuffer") && (call[cl::Role::mem_flags] & CL_MEM_USE_HOST_PTR) != 0) {
    places_.put_buffer_over(made,
                            {cl::from_number<const std::uint8_t*>(address), static_cast<std::size_t>(call["size"])});
  } else if (name == "clReleaseMemObject") {
    places_.forget_buffer(call[cl::Role::mem]);
  } else if (name == "clCreateImage") {
    pixel_sizes_[made] = pixel_size(at_argument<cl_image_format>(call[cl::Role::image_format]));
  }
}

void CallWriter::learn(const cl::Call& call, const Written& written) {
  Statement& statement = *written.statement;
  statement.returned = true;
  statement.succeeded = call.code() == CL_SUCCESS && (written.result.empty() || call.returned != 0);
  script_.resend(statement);
  if (!written.result.empty()) answers_.emplace_back("(size_t)" + written.result, call.returned);
  if (!statement.succeeded) return;
  if (!written.result.empty() && call.signature.result != cl::Role::address)
    handles_[call.returned] = {written.result, call.signature.result};
  for (std::size_t i = written.outputs.size(); i-- > 0;) {
    if (!written.outputs[i].empty()) learn_output(call, i, written.outputs[i]);
  }
  learn_memory(call, written);
}

std::string CallWriter::answer_is(std::uint64_t got, std::uint64_t expected) {
  const auto end = answers_.rbegin() + std::min(answers_.size(), 2 * most_answers);
  const auto answer = std::find_if(answers_.rbegin(), end, [&](const auto& each) { return each.second == got; });
  if (answer == end) return "";
  std::string due = name_of(expected);
  if (due.empty()) due = places_.name_of(expected, false);

  return answer->first + " == " +
         (!due.empty()             ? "(size_t)(" + due + ")"
          : is_word(answer->first) ? constant_text(expected & UINT32_MAX)
                                   : number_text(expected));
}

}  // namespace svmcheck::repro
