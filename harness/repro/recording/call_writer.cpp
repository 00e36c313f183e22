// The way there: a call's arguments as C.
#include "harness/repro/recording/call_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "harness/cl/arm_svm.hpp"
#include "harness/os/pages.hpp"
#include "harness/repro/c_text.hpp"
#include "harness/repro/recording/constants.hpp"

namespace svmcheck::repro {
namespace {

using cl::from_number;
using cl::Role;

constexpr std::size_t longest_list = 4096;

const char* type_of(Role role) {
  static const std::map<Role, const char*> types{
      {Role::platform, "cl_platform_id"}, {Role::device, "cl_device_id"}, {Role::context, "cl_context"},
      {Role::queue, "cl_command_queue"},  {Role::mem, "cl_mem"},          {Role::program, "cl_program"},
      {Role::kernel, "cl_kernel"},        {Role::event, "cl_event"},      {Role::address, "void *"}};
  return types.at(role);
}

std::string stem_of(const cl::Signature& call) {
  static const std::map<Role, const char*> stems{{Role::context, "context"}, {Role::queue, "queue"},
                                                 {Role::program, "program"}, {Role::kernel, "kernel"},
                                                 {Role::event, "event"},     {Role::mem, "buffer"}};
  if (call.result == Role::address) return call.enqueues ? "mapped" : call.extension ? "usm" : "svm";
  if (call.name == "clCreateImage") return "image";
  return stems.contains(call.result) ? stems.at(call.result) : "";
}

std::string function_of(const cl::Signature& call) {
  if (const auto* stand_in = cl::arm_svm::function_for(call.name)) return fmt::format("EXT({})", stand_in->name);
  return call.extension ? fmt::format("EXT({})", call.name) : std::string(call.name);
}

Form form_of(const cl::Call& call) {
  if (call.signature.result == Role::code) return Form::coded;
  if (call[Role::code_out] != 0) return Form::making;
  return call.signature.result == Role::none ? Form::action : Form::pointer;
}

bool outlives_case(std::string_view call) {
  return call == "clCreateContext" || call == "clCreateSubDevices" || call == "clGetDeviceIDs" ||
         call == "clCreateProgramWithSource" || call == "clBuildProgram";
}

// How much of the host's memory a call may use from an address on; a little where the arguments do not say.
std::size_t reach_of(const cl::Call& call) { return call["size"] > 0 ? call["size"] : sizeof(void*); }

// It is done with the host's memory when it returns.
bool only_borrows(const cl::Call& call) {
  return call[Role::blocking] != 0 ? call[Role::map_flags] == 0 : (call[Role::mem_flags] & CL_MEM_COPY_HOST_PTR) != 0;
}

std::string callback_for(std::string_view call) {
  return call == "clSetMemObjectDestructorCallback" ? "count_buffer"
         : call == "clSetContextDestructorCallback" ? "count_context"
         : call == "clSetEventCallback"             ? "count_event"
         : call == "clEnqueueSVMFree"               ? "count_free"
                                                    : "NULL";
}

}  // namespace

void CallWriter::introduce(const cl::Context& context) {
  base_alignment_ = context.capabilities().base_alignment;
  largest_allocation_ = context.capabilities().max_allocation;
  handles_[cl::to_number(context.platform())] = {"platform", Role::platform};
  handles_[cl::to_number(context.device())] = {"device", Role::device};
  const std::string name = script_.new_variable("context");
  handles_[cl::to_number(context.get())] = {name, Role::context};
  script_.add({.form = Form::making,
               .text = name + " = clCreateContext(NULL, 1, &device, NULL, NULL, &err)",
               .feeds = name,
               .lasting = true,
               .returned = true,
               .succeeded = true});
}

std::string CallWriter::name_of(std::uint64_t handle) const {
  const auto found = handles_.find(handle);
  return found == handles_.end() ? "" : found->second.first;
}

const std::string& CallWriter::counter_of(const void* log) {
  std::string& name = counters_[log];
  if (name.empty()) script_.act((name = script_.new_variable("runs")) + " = 0", name);
  return name;
}

std::string CallWriter::handle(std::uint64_t value, Role role) {
  if (value == 0) return "NULL";
  const auto found = handles_.find(value);
  if (found == handles_.end()) {
    obstacle_ = "it uses an object that no recorded call made";
    return "NULL";
  }
  const auto& [name, own_role] = found->second;
  return own_role == role ? name : fmt::format("({}){}", type_of(role), name);
}

std::string CallWriter::address(std::uint64_t value, std::size_t size, bool lent) {
  if (value == 0) return "NULL";
  std::string name = places_.name_for_call(value, size, lent);
  if (name.empty()) obstacle_ = "it uses an address that is in no memory of the case's";
  return name;
}

// A size just past the limit must be so on any device.
std::string CallWriter::number(std::uint64_t value) const {
  const std::uint64_t excess = value - largest_allocation_;
  return excess > 0 && excess <= 4096 ? fmt::format("largest_allocation() + {}", excess) : number_text(value);
}

std::string CallWriter::list(Role role, std::uint64_t at, std::size_t count) {
  const auto* const words = from_number<const std::uintptr_t*>(at);
  const auto* const properties = from_number<const cl_properties*>(at);
  const Role each = role == Role::devices  ? Role::device
                    : role == Role::mems   ? Role::mem
                    : role == Role::events ? Role::event
                                           : Role::address;
  if (role == Role::properties) {
    for (count = 1; properties[count - 1] != 0;) count += 2;
  }
  if (count > longest_list || !os::is_readable(words, count * sizeof *words)) {
    obstacle_ = fmt::format("it passes a list of {} entries", count);
    return "NULL";
  }
  std::vector<std::string> entries;
  for (std::size_t i = 0; i < count; ++i) {
    if (role == Role::triple || role == Role::sizes) {
      entries.push_back(number(words[i]));
    } else if (role == Role::properties) {
      const std::string object = name_of(properties[i]);
      entries.push_back(!object.empty() ? "(size_t)" + object
                        : i % 2 == 0    ? constant_text(properties[i])
                                        : number_text(properties[i]));
    } else {
      entries.push_back(each == Role::address ? address(words[i], 1) : handle(words[i], each));
    }
  }
  if (entries.empty()) entries.emplace_back("0");
  const std::string text = fmt::format("{}", fmt::join(entries, ", "));
  if (role == Role::triple || role == Role::sizes) return "SIZES(" + text + ")";
  if (role == Role::properties) return "(void *)(cl_properties[]){" + text + "}";
  if (role == Role::addresses) return "(void *)(void *[]){" + text + "}";
  const bool one_variable = count == 1 && text.front() != '(' && text != "NULL";
  return one_variable ? "&" + text : fmt::format("({}[]){{{}}}", type_of(each), text);
}

std::string CallWriter::value_bytes(const cl::Call& call, std::uint64_t at) {
  const std::size_t size = call.signature.name == "clEnqueueFillImage" ? 16 : call["value_size"];
  const Bytes bytes(from_number<const std::uint8_t*>(at), size);
  std::uintptr_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(size, sizeof word));
  if (size == sizeof word && handles_.contains(word)) return "&" + name_of(word);
  if (size >= sizeof word && size % sizeof word == 0 && !places_.name_of(word).empty())
    return list(Role::addresses, at, size / sizeof word);
  if (size == sizeof(cl_uint)) return fmt::format("&(cl_uint){{{}}}", *from_number<const cl_uint*>(at));
  return size <= longest_list ? literal_of(bytes) : address(at, size);
}

std::string CallWriter::output(const cl::Call& call, std::size_t index, std::string& variable) {
  const Role role = call.signature.parameters[index].role;
  const std::uint64_t size = call["value_size"];
  const bool single = role != Role::devices_out && (role != Role::answer || size == 4 || size == 8);
  if (role == Role::answer && size > longest_list) obstacle_ = "it asks for a long answer";
  variable = script_.new_variable(role == Role::event_out                ? "event"
                                  : role == Role::size_out               ? "size"
                                  : role == Role::devices_out            ? "devices"
                                  : !single                              ? "answers"
                                  : role == Role::count_out || size == 4 ? "word"
                                                                         : "answer");
  // The case may have put a wrong answer there, to see whether the driver writes any.
  const std::size_t preset = role == Role::size_out ? *from_number<const std::size_t*>(call.arguments[index]) : 0;
  if (preset != 0) script_.act(variable + " = " + number_text(preset), variable);
  return single ? "&" + variable : variable;
}

std::string CallWriter::argument(const cl::Call& call, std::size_t index, Written& written) {
  const auto [name, role] = call.signature.parameters[index];
  const std::uint64_t value = call.arguments[index];
  if (role <= Role::event) return handle(value, role);
  if (name == "address_on_device") return "(cl_ulong)" + (value == 0 ? "0" : "(" + address(value, 1) + ")");
  if (role == Role::number) return number(value);
  if (role == Role::code) return value == CL_COMPLETE ? "CL_COMPLETE" : std::to_string(static_cast<cl_int>(value));
  if (role == Role::blocking) return value != 0 ? "CL_TRUE" : "CL_FALSE";
  if (role == Role::constant) return constant_text(cl::arm_svm::constant_for(value));
  if (role < Role::constant) return flags_text(role, value);
  if (role == Role::opaque && call[Role::callback] != 0) return "(void *)&" + counter_of(next_log_);
  if (value == 0 || role == Role::opaque) return "NULL";
  if (role == Role::address) return address(value, reach_of(call), only_borrows(call));
  // The case has put it there on purpose: before an inaccessible page, or to change it afterwards.
  if (places_.is_in_block(value) && role != Role::triple) {
    const std::string place = places_.name_of(value);
    const std::uint64_t size = call["value_size"];
    if (role == Role::answer && (size == 4 || size == 8))
      written.outputs[index] = fmt::format("*({} *)({})", size == 4 ? "cl_uint" : "cl_ulong", place);
    return "(void *)(" + place + ")";
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < index; ++i)
    count = call.signature.parameters[i].role == Role::number ? call.arguments[i] : count;
  switch (role) {
    case Role::bytes:
      return value_bytes(call, value);
    case Role::text:
      return c_string(from_number<const char*>(value));
    case Role::texts: {
      const std::string variable = script_.new_variable("source");
      script_.add({.form = Form::source,
                   .text = {*from_number<const char* const*>(value), *from_number<const std::size_t*>(call["lengths"])},
                   .feeds = variable,
                   .lasting = true});
      return "&" + variable;
    }
    case Role::region: {
      const auto& region = *from_number<const cl_buffer_region*>(value);
      return fmt::format("&(cl_buffer_region){{{}, {}}}",
                         2 * region.origin == base_alignment_ ? "base_alignment() / 2" : number(region.origin),
                         number(region.size));
    }
    case Role::image_format: {
      const auto& format = *from_number<const cl_image_format*>(value);
      return fmt::format("&(cl_image_format){{{}, {}}}", constant_text(format.image_channel_order),
                         constant_text(format.image_channel_data_type));
    }
    case Role::image_desc: {
      const auto& image = *from_number<const cl_image_desc*>(value);
      return fmt::format("&(cl_image_desc){{{}, {}, {}, {}, {}, {}, {}, .buffer = {}}}",
                         constant_text(image.image_type), image.image_width, image.image_height, image.image_depth,
                         image.image_array_size, image.image_row_pitch, image.image_slice_pitch,
                         handle(cl::to_number(image.buffer), Role::mem));
    }
    case Role::code_out:
      return "&err";
    case Role::callback:
      return callback_for(call.signature.name);
    default:
      if (role >= Role::answer) return output(call, index, written.outputs[index]);
      return name == "lengths" ? "NULL" : list(role, value, role == Role::triple ? 3 : count);
  }
}

Written CallWriter::write(const cl::Call& call) {
  const cl::Signature& signature = call.signature;
  Written written{.outputs = std::vector<std::string>(call.arguments.size())};
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) arguments.push_back(argument(call, i, written));
  places_.note_host_writes();
  Statement statement{.form = form_of(call), .lasting = outlives_case(signature.name)};
  statement.text = fmt::format("{}({})", function_of(signature), fmt::join(arguments, ", "));
  for (const std::string_view variable : variables_in(statement.text))
    written.first_use = unused_.erase(std::string(variable)) > 0 || written.first_use;
  if (const std::string stem = stem_of(signature); !stem.empty()) {
    written.result = script_.new_variable(stem);
    statement.text = written.result + " = " + statement.text;
  }
  // What only asks, or only gets ready, is left out unless something needs it.
  if (signature.name == "clBuildProgram") statement.feeds = arguments[0];
  if (statement.lasting && !written.result.empty()) statement.feeds = written.result;
  if (signature.name.starts_with("clGet") || signature.name == "clCreateSubDevices") {
    const auto first = std::ranges::find_if(written.outputs, [](const std::string& each) { return !each.empty(); });
    statement.feeds = first != written.outputs.end() ? variables_in(*first).at(0) : script_.new_variable("answer");
  }
  if (signature.name.ends_with("Callback")) statement.feeds = counter_of(next_log_);
  if (call[Role::callback] != 0) next_log_ = nullptr;
  statement.obstacle = std::exchange(obstacle_, "");
  written.statement = &script_.add(std::move(statement));
  return written;
}

}  // namespace svmcheck::repro
