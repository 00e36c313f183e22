// Misdeeds that show whether a case can fail, and under which rule.
#include <atomic>
#include <string>

#include "tests/layers/misbehaving/misbehaving.hpp"

namespace misbehaving {
namespace {

using layer::below;

std::string plain_atomics() {
  std::string text;
  const auto define = [&](const std::string& name, const std::string& parameters, const std::string& body) {
    text += "#undef atomic_" + name + "_explicit\n#define atomic_" + name + "_explicit(cell, " + parameters +
            ", ...) ({ volatile global uint* at = (volatile global uint*)(cell); " + body + "; })\n";
  };
  const auto update = [&](const char* name, const std::string& result) {
    define(name, "v", "__typeof__((v) + 0) was = *at; *at = " + result + "; was");
  };
  update("fetch_add", "was + (v)");
  update("fetch_sub", "was - (v)");
  update("fetch_or", "was | (v)");
  update("fetch_xor", "was ^ (v)");
  update("fetch_and", "was & (v)");
  update("fetch_min", "was < (v) ? was : (v)");
  update("fetch_max", "was > (v) ? was : (v)");
  update("exchange", "(v)");
  for (const char* name : {"compare_exchange_strong", "compare_exchange_weak"})
    define(name, "hoped, v",
           "uint was = *at; bool same = was == *(hoped); if (same) *at = (v); else *(hoped) = was; same");
  return text;
}

}  // namespace

void spoil_commands(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = [](auto... arguments) {
    static std::atomic<bool> refused = false;
    if (refused && misbehave_in("clEnqueueReadBuffer") == Answer::error) return CL_OUT_OF_RESOURCES;
    const cl_int code = below().clEnqueueReadBuffer(arguments...);
    refused = code != CL_SUCCESS;
    return code;
  };
  table.clSetKernelExecInfo = [](auto... arguments) {
    return misbehave_in("clSetKernelExecInfo") == Answer::error ? CL_INVALID_VALUE
                                                                : below().clSetKernelExecInfo(arguments...);
  };
  table.clSetEventCallback = [](auto... arguments) {
    return misbehave_in("clSetEventCallback") == Answer::corrupt ? CL_SUCCESS
                                                                 : below().clSetEventCallback(arguments...);
  };
  static std::atomic<void*> first_svm = nullptr;
  table.clSVMAlloc = [](auto... arguments) {
    void* const made = below().clSVMAlloc(arguments...);
    if (first_svm == nullptr) first_svm = made;
    return made;
  };
  table.clSVMFree = [](cl_context context, void* pointer) {
    void* const first = pointer != nullptr ? first_svm.exchange(nullptr) : nullptr;
    if (first != nullptr && misbehave_in("clSVMFree") == Answer::corrupt) ++*static_cast<unsigned char*>(first);
    below().clSVMFree(context, pointer);
  };
  table.clCreateProgramWithSource = [](cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                       cl_int* code) {
    if (count != 1 || lengths == nullptr || misbehave_in("clCreateProgramWithSource") != Answer::corrupt)
      return below().clCreateProgramWithSource(context, count, texts, lengths, code);
    const std::string source = plain_atomics() + std::string(texts[0], lengths[0]);
    const char* text = source.c_str();
    return below().clCreateProgramWithSource(context, 1, &text, nullptr, code);
  };
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, auto... rest) {
    const cl_int code = below().clEnqueueNDRangeKernel(queue, rest...);
    if (misbehave_in("clEnqueueNDRangeKernel") == Answer::corrupt) below().clFinish(queue);
    return code;
  };
}

}  // namespace misbehaving
