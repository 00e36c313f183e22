#include "harness/explore/reproducer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/explore/program.hpp"
#include "harness/repro/c_text.hpp"
#include "harness/text/text.hpp"
#include "kernels/sources.hpp"

namespace svmcheck::explore {

std::string_view embedded(std::string_view name);

namespace {

using repro::c_string;
using repro::commented;
using repro::mentions;
using repro::needed_from;

std::string expression(const Argument& argument) {
  std::vector<std::string> items;
  items.reserve(argument.items.size());
  for (const Argument& item : argument.items) items.push_back(expression(item));
  using enum Argument::Form;
  switch (argument.form) {
    case number:
      return std::to_string(argument.number);
    case constants:
      return argument.text;
    case text:
      return c_string(argument.text);
    case size_of:
      return fmt::format("{}sizeof({})", argument.number > 1 ? fmt::format("{} * ", argument.number) : "",
                         argument.text);
    case variable:
      return argument.number == 0 ? argument.text : fmt::format("{} + {}", argument.text, argument.number);
    case address:
      return "&" + argument.text;
    case list:
      return fmt::format("LIST({}, {}{})", argument.text,
                         argument.number > 0 ? fmt::format("[0 ... {}] = ", argument.number) : "",
                         fmt::join(items, ", "));
    case lasting:
      return fmt::format("LASTING({}, {})", argument.text, fmt::join(items, ", "));
    case pattern:
      return fmt::format("lend_pattern({})", fmt::join(items, ", "));
  }
  return "";
}

std::string statement(const Call& call) {
  if (call.function == "recycle") return "";
  std::vector<std::string> arguments;
  arguments.reserve(call.arguments.size() + 1);
  for (const Argument& argument : call.arguments) {
    arguments.push_back(expression(argument));
    if (call.times > 1 && argument.stride != 0) arguments.back() += fmt::format(" + i * {}", argument.stride);
  }
  const bool checked = call.function.starts_with("cl") && call.function != "clSVMAlloc" && call.function != "clSVMFree";
  if (checked && !call.result.empty()) arguments.emplace_back("&status");
  std::string text = fmt::format("{}({})", call.function, fmt::join(arguments, ", "));
  if (!call.result.empty()) text = call.result + " = " + text;
  if (checked) text = fmt::format("{}({})", call.result.empty() ? "CHECK" : "MAKE", text);
  if (call.times > 1) text = fmt::format("for (int i = 0; i < {}; ++i) {}", call.times, text);
  return "  " + text + ";\n";
}

std::string steps_of(const Program& program, const char* storage) {
  std::string threads;
  std::string body;
  for (const Block& block : program.blocks) {
    std::string statements;
    for (const Call& call : block.calls) statements += statement(call);
    if (block.on_other_thread) {
      threads +=
          fmt::format("static void *step{}(void *unused) {{\n{}  return unused;\n}}\n\n", block.step, statements);
      statements = fmt::format("  on_other_thread(step{});\n", block.step);
    }
    body += fmt::format("{}  // {}{}\n{}", body.empty() ? "" : "\n", block.step != 0 ? "Step " : "", block.title,
                        statements);
  }
  std::string variables;
  for (const auto& [name, type] : program.variables)
    variables += fmt::format("{} {}{}{};\n", storage, type, type.ends_with('*') ? "" : " ", name);
  return fmt::format("{}\n{}static void run_steps(void) {{\n{}}}\n", variables, threads, body);
}

std::string kernel_source(const std::string& steps) {
  std::string source;
  for (const char* file : kernel_files) source += needed_from(kernels::source(file), steps);
  if (source.empty()) return "";
  std::string text = "static const char *kernel_source =";
  for (const std::string& line : words_of(source, "\n")) text += "\n    " + c_string(line + "\n");
  return text + ";\n\n";
}

// Lines that end the program, with no verdict, on a device that lacks what the steps use.
std::string preconditions(const Sequence& sequence, const std::string& steps) {
  std::set<std::string> lines;
  for (const Step& step : sequence.steps) {
    const Claim claim = step.kind != nullptr ? step.kind->claim : Claim{};
    if (claim.svm != 0) lines.insert(fmt::format("need_svm({:#x})", claim.svm));
    if (!claim.extension.empty()) lines.insert(fmt::format("need_extension({})", c_string(claim.extension)));
    if (step.queue == out_of_order_queue) lines.insert("need_out_of_order_queues()");
  }
  if (mentions(steps, "make_image")) lines.insert("need_images()");
  if (mentions(steps, "clEnqueueSVMMemcpy") || mentions(steps, "clSVMFree"))
    lines.insert("need_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)");
  std::string text;
  for (const std::string& line : lines) text += "  " + line + ";\n";
  return text;
}

// Any fault may be a race, and take longer to show in another program than in a worker. So the program gets more
// rounds, as far as the memory that it never frees allows.
Number rounds_of(const Sequence& sequence) {
  Number bytes = 0;
  for (const Step& step : sequence.steps) bytes += (step.size + 4096) * sequence.threads;
  return std::max(sequence.rounds, std::min({32 * sequence.rounds, most_rounds, (Number{64} << 20) / bytes}));
}

std::string heading(const Sequence& sequence, const Device& device, const Result& result) {
  std::string text = commented(fmt::format("OpenCL driver bug: {}{}", result.what_went_wrong(),
                                           result.call.empty() ? "" : " with " + result.call));
  text += "//\n" +
          commented(fmt::format("Device:    {}\nPlatform:  {}\nDriver:    {} (OpenCL {})", one_line(device.name),
                                one_line(device.platform), one_line(device.driver_version), device.opencl_version()));
  if (device.loader.empty())
    text += commented("Library:   " + one_line(device.library.substr(device.library.find_last_of("/\\") + 1)) +
                      ", with no loader: link it in the loader's place.");
  text += "//\n// What happens:\n" + commented(result.message, "  ");
  if (const auto& bytes = result.bytes)
    text += commented(
        fmt::format("From byte {}:\nexpected  {}\ngot       {}", bytes->offset, bytes->expected, bytes->got), "  ");
  text +=
      "//\n// What should happen:\n//   Every call succeeds and returns, and the memory holds the bytes that the "
      "host works out in the `expected` arrays.\n//\n// The steps, which are in run_steps() at the end of this file:\n";
  if (sequence.threads > 1)
    text += fmt::format("//   ({} threads run them at once, in one context)\n", sequence.threads);
  for (const Block& block : program_of(sequence).blocks) {
    if (block.step != 0) text += commented(block.title + (block.call.empty() ? "" : "  (" + block.call + ")"), "  ");
  }
  const auto lacks_c = [](const Step& step) { return step.kind != nullptr && is_opaque(step.kind); };
  if (std::any_of(sequence.steps.begin(), sequence.steps.end(), lacks_c))
    text += "//\n// INCOMPLETE: svmcheck has no C for one of these memory kinds. Write it in make_kind().\n";
  return text +
         fmt::format(
             "//\n// To repeat it:\n//   cc repro.c -l:libOpenCL.so.1 -pthread && ./a.out [part of a device's name]\n"
             "// It exits with 0 on a correct driver, with 77 where it cannot run, and otherwise fails.\n"
             "// Written by svmcheck {}.\n",
             svmcheck_version());
}

}  // namespace

std::string reproducer(const Sequence& sequence, const Device& device, const Result& result) {
  const Number rounds = rounds_of(sequence);
  const char* const storage = sequence.threads > 1 ? "static _Thread_local" : "static";
  std::string steps = steps_of(program_of(sequence), storage);
  steps += fmt::format(
      "\nint main(int argc, char **argv) {{\n  open_device(argc > 1 ? argv[1] : {}, argc > 1);\n{}  {}{};\n"
      "  if (program) CHECK(clReleaseProgram(program));\n"
      "  CHECK(clReleaseContext(context));\n  puts(\"PASS\");\n  return 0;\n}}\n",
      c_string(device.name), preconditions(sequence, steps),
      rounds > 1 ? fmt::format("for (int round = 0; round < {}; ++round) ", rounds) : "",
      sequence.threads > 1 ? fmt::format("on_threads({})", sequence.threads) : "run_steps()");
  const std::string support = needed_from(embedded("c/support.c"), steps);
  return fmt::format("{}{}#define PER_RUN {}\n\n{}{}{}{}", heading(sequence, device, result),
                     needed_from(embedded("c/support.c"), "HEADERS"), storage, kernel_source(steps),
                     needed_from(embedded("c/reference.c"), steps + support), support, steps);
}

}  // namespace svmcheck::explore
