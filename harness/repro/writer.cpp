#include "harness/repro/writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "harness/repro/c_text.hpp"
#include "harness/repro/kernel_source.hpp"
#include "harness/repro/loops.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::repro {

std::string_view embedded(std::string_view name);

namespace {

constexpr std::size_t line_width = 116;
constexpr std::size_t statements_in_all_rounds = 20'000;
constexpr std::size_t most_rounds = 200;

// A declaration is the first text, the name, and the second.
const std::map<std::string, std::pair<std::string, std::string>, std::less<>> declarations{
    {"answer", {"cl_ulong ", ""}},
    {"answers", {"cl_ulong ", "[512]"}},
    {"buffer", {"cl_mem ", ""}},
    {"context", {"cl_context ", ""}},
    {"devices", {"cl_device_id ", "[64]"}},
    {"event", {"cl_event ", ""}},
    {"expected", {"unsigned char *", ""}},
    {"host", {"unsigned char *", ""}},
    {"image", {"cl_mem ", ""}},
    {"kernel", {"cl_kernel ", ""}},
    {"latch", {"struct latch *", ""}},
    {"mapped", {"unsigned char *", ""}},
    {"program", {"cl_program ", ""}},
    {"queue", {"cl_command_queue ", ""}},
    {"runs", {"_Atomic int ", ""}},
    {"size", {"size_t ", ""}},
    {"svm", {"unsigned char *", ""}},
    {"usm", {"unsigned char *", ""}},
    {"word", {"cl_uint ", ""}}};

std::string wrapped(std::string_view text, std::string_view indent) {
  std::string lines;
  std::size_t length = 0;
  for (const std::string& word : words_of(text)) {
    const bool breaks = length > 0 && length + word.size() > line_width;
    lines += length == 0 ? word : breaks ? fmt::format("\n{}{}", indent, word) : " " + word;
    length = (breaks ? indent.size() : length + 1) + word.size();
  }
  return lines;
}

// Numbers the variables of each stem from 1.
class Variables {
 public:
  std::string renamed(std::string_view text) {
    std::string result;
    const char* copied = text.data();
    for (const std::string_view variable : variables_in(text)) {
      const auto [entry, first_use] = names_.try_emplace(std::string(variable));
      if (first_use) entry->second = declare(variable.substr(0, variable.find(variable_mark)));
      result.append(copied, variable.data()).append(entry->second);
      copied = variable.data() + variable.size();
    }
    return result.append(copied, text.data() + text.size());
  }

  std::string declared() const {
    std::string text;
    for (const auto& [type, names] : by_type_)
      text += wrapped(fmt::format("static {} {};", type, fmt::join(names, ", ")), "    ") + "\n";
    return text;
  }

 private:
  std::string declare(std::string_view stem) {
    std::string name = fmt::format("{}{}", stem, ++counts_[std::string(stem)]);
    if (const auto found = declarations.find(stem); found != declarations.end()) {
      const auto& [front, back] = found->second;
      const std::size_t space = front.rfind(' ');
      by_type_[front.substr(0, space)].push_back(front.substr(space + 1) + name + back);
    }
    return name;
  }

  std::map<std::string, std::string> names_;
  std::map<std::string, unsigned> counts_;
  std::map<std::string, std::vector<std::string>> by_type_;
};

std::string line_of(const Statement& statement) {
  const std::string& text = statement.text;
  const bool demanded = !statement.expected.empty();
  if (statement.form == Form::check) return fmt::format("EXPECT({});", text);
  if (statement.form == Form::action || !(demanded || statement.succeeded)) return text + ";";
  if (statement.form == Form::pointer) {
    return !demanded ? fmt::format("OK(!({}));", text)
                     : fmt::format("EXPECT(({}) {} NULL);", text, statement.expected == "CL_SUCCESS" ? "!=" : "==");
  }
  const std::string code = statement.form == Form::making ? fmt::format("MADE({})", text) : text;
  return demanded ? fmt::format("GIVES({}, {});", statement.expected, code) : fmt::format("OK({});", code);
}

bool is_released(const Trace& trace, std::string_view text) {
  const std::vector<std::string_view> variables = variables_in(text);
  return !variables.empty() && std::ranges::any_of(trace, [&](const Statement& each) {
    return each.text.starts_with("clRelease") && each.text.ends_with(fmt::format("({})", variables[0]));
  });
}

// A driver may die on a thread of its own, later than it did while it was waited for after each command.
void finish_queues(Trace& trace) {
  const auto sets_event = [](const Statement& each) { return mentions(each.text, "clCreateUserEvent"); };
  if (std::ranges::any_of(trace, sets_event)) return trace.push_back({.text = "usleep(300000)"});
  for (std::size_t i = 0; i < trace.size(); ++i) {
    if (trace[i].succeeded && mentions(trace[i].text, "clCreateCommandQueue") && !is_released(trace, trace[i].text))
      trace.push_back({.text = fmt::format("clFinish({})", variables_in(trace[i].text)[0])});
  }
}

std::vector<std::string> body_of(const Trace& trace, Extent extent, Variables& variables) {
  std::vector<std::string> once;
  std::vector<std::string> lines;
  for (const Statement& statement : trace) {
    if (statement.form == Form::source) continue;
    const bool ahead = extent == Extent::rounds && statement.lasting && !is_released(trace, statement.text);
    if (statement.broken && statement.is_test()) lines.emplace_back("// The driver fails here.");
    if (statement.is_call() && !statement.returned) lines.emplace_back("// The driver does not return from this call.");
    (ahead ? once : lines).push_back(variables.renamed(line_of(statement)));
  }
  lines = with_loops(lines);
  if (extent != Extent::rounds) return lines;
  once.push_back(fmt::format("for (int round = 0; round < {}; ++round) {{  // It is a race.",
                             std::clamp<std::size_t>(statements_in_all_rounds / trace.size(), 2, most_rounds)));
  for (const std::string& line : lines) once.push_back("  " + line);
  once.emplace_back("}");
  return once;
}

std::string sources_of(const Trace& trace, Extent extent, const std::string& user, Variables& variables) {
  std::string text;
  for (const Statement& statement : trace) {
    if (statement.form != Form::source) continue;
    text += fmt::format("static const char *{} =", variables.renamed(statement.feeds));
    const std::string source = extent == Extent::whole ? statement.text : needed_source(statement.text, user);
    for (const std::string& line : words_of(source, "\n")) text += "\n    " + c_string(line + "\n");
    text += source.empty() ? " \"\";\n" : ";\n";
  }
  return text;
}

std::pair<std::string, std::string> expected_and_got(const Result& failure) {
  const std::string message(first_line(failure.message));
  if (const auto& bytes = failure.bytes) {
    return {fmt::format("from byte {}: {}", bytes->offset, bytes->expected),
            fmt::format("from byte {}: {}\n{}", bytes->offset, bytes->got, message)};
  }
  const std::size_t expected = message.find(": expected ");
  const std::size_t got = message.find(", got ", expected);
  if (got != std::string::npos) return {message.substr(0, got).erase(expected + 1, 9), message.substr(got + 6)};
  return {failure.deviation() == Severity::fatal ? "Every call returns." : "What the rule says, as main() checks it.",
          message};
}

}  // namespace

std::string heading(const Run& run, const Device& device, const Result& failure) {
  const Requirement& rule = run.requirement_of(failure);
  const auto host = [&](const char* key) { return run.host.contains(key) ? run.host.at(key) : "unknown"; };
  std::string text;
  const auto add = [&](std::string_view label, const std::string& lines) {
    for (const std::string& line : words_of(printable(lines), "\n"))
      text += commented(fmt::format("{:<10}{}", std::exchange(label, ""), wrapped(line, "          ")));
  };
  add("Rule:", fmt::format("{} ({})\n{}", rule.text, rule.section, rule.link));
  add("Driver:",
      fmt::format("{} {}, on {} (OpenCL {}); {}, {}", one_line(device.platform), one_line(device.driver_version),
                  one_line(device.name), device.opencl_version(), host("os"), host("architecture")));
  if (!device.layers.empty()) add("Layers:", device.layer_names());
  const auto [expected, got] = expected_and_got(failure);
  add("Expected:", expected);
  add("Got:", got);
  add("Case:", fmt::format("{} of svmcheck {}{}", failure.name, svmcheck_version(),
                           failure.after.empty() ? "" : fmt::format(", after {}", fmt::join(failure.after, ", "))));
  if (device.loader.empty())
    add("Library:", one_line(device.library.substr(device.library.find_last_of("/\\") + 1)) +
                        ", with no loader: link it in place of -lOpenCL.");
  add("To run:", "cc FILE.c -lOpenCL -pthread && ./a.out [part of a device's name]; it exits 0 if the rule is kept.");
  return text;
}

File write_c(const Run& run, const Device& device, const Result& failure, const std::vector<Trace>& traces,
             Extent extent) {
  if (traces.empty() || traces.back().empty()) return {"", "there was no time, or no worker, to record it"};
  Trace trace = needed_statements(traces, failure, extent);
  for (const Statement& statement : trace) {
    if (!statement.obstacle.empty()) return {"", statement.obstacle};
    if (printable(statement.text) != statement.text) return {"", "the driver overwrote the recording's memory"};
  }
  const bool fatal = failure.deviation() == Severity::fatal;
  if (trace.empty() || (!fatal && !failure.refused && std::ranges::none_of(trace, &Statement::is_test)))
    return {"", "what it checks is not among the things that are recorded"};
  if (fatal && !(trace.back().is_call() && !trace.back().returned)) finish_queues(trace);

  Variables variables;
  std::string body;
  for (const std::string& line : body_of(trace, extent, variables))
    body += "  " +
            (line.size() > line_width ? line.substr(0, line.find_first_not_of(' ')) + wrapped(line, "      ") : line) +
            "\n";
  const std::string main = fmt::format(
      "int main(int argc, char **argv) {{\n  open_device(argc > 1 ? argv[1] : {});\n{}  LEAVE(0, \"PASS\");\n}}\n",
      c_string(device.name), body);
  const std::string sources = sources_of(trace, extent, body, variables);
  const std::string_view support = embedded("c/support.c");
  return {fmt::format(
      "{}{}#define PATIENCE {}  // Seconds.\n{}{}{}\n{}", heading(run, device, failure),
      needed_from(support, "HEADERS"), sources.empty() ? 5 : 60,
      boost::replace_all_copy(needed_from(support, variables.declared() + main), "\n\n#define", "\n#define"), sources,
      variables.declared(), main)};
}

}  // namespace svmcheck::repro
