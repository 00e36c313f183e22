#include "harness/repro/trial.hpp"

#include <fmt/format.h>

#include "harness/cl/driver_choice.hpp"
#include "harness/os/child.hpp"
#include "harness/os/machine.hpp"
#include "harness/repro/writer.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::repro {
namespace {

constexpr std::chrono::seconds longest_trial(180);

std::string exited(int code) { return fmt::format("exited with code {}", code); }

std::string first_line_with(const std::string& output, std::string_view word) {
  for (const std::string& line : words_of(output, "\n")) {
    if (line.find(word) != std::string::npos) return ": " + one_line(line.substr(line.find(word), 200));
  }
  return "";
}

// The program asks for the library by the name inside it, which may be the loader's and need not be its file's. A
// preloaded library answers to that name. Its path may hold no space, so its folder is named apart.
std::map<std::string, std::string> finding(const std::filesystem::path& library) {
  const auto after = [](const std::string& first, const char* variable) {
    const std::string rest = os::environment(variable);
    return rest.empty() ? first : first + ":" + rest;
  };
  return {{"LD_LIBRARY_PATH", after(library.parent_path().string(), "LD_LIBRARY_PATH")},
          {"LD_PRELOAD", after(library.filename().string(), "LD_PRELOAD")}};
}

}  // namespace

Trial try_out(const std::string& c_file, const Device& device, const Result& failure) {
  const os::TemporaryFolder folder;
  const std::string program = (folder.path() / "bug").string();
  os::write_file(program + ".c", c_file);
  std::vector<std::string> compile = words_of(os::environment("CC"));
  if (compile.empty()) compile = {"cc"};
  const std::string compiler = compile[0];
  // The library's name for linking comes only with the loader's development package.
  const bool direct = device.loader.empty();
  compile.insert(compile.end(),
                 {program + ".c", "-o", program, direct ? device.library : "-l:libOpenCL.so.1", "-pthread"});
  const os::Ended built = os::run_program(compile, {}, longest_trial);
  if (built.how == exited(os::cannot_execute))
    return {Trial::End::not_tried, "there is no C compiler named " + compiler};
  if (built.how != exited(0))
    return {Trial::End::not_tried, compiler + " cannot build it" + first_line_with(built.output, "error")};

  const cl::DriverChoice choice(device.icd);
  const os::Ended ran =
      os::run_program({program}, direct ? finding(device.library) : choice.environment(), longest_trial);
  const bool hung = ran.how == "was killed by SIGALRM";
  const bool refused = ran.how == exited(call_refused);
  const bool checked = ran.how == exited(check_failed) && ran.output.find("FAIL") != std::string::npos;
  const bool died = ran.how != "was stopped" && !hung && !refused && !checked &&
                    ran.output.find("PASS") == std::string::npos && ran.how != exited(77);
  const Status status = failure.first_status.value_or(failure.status);
  const std::string why = first_line_with(ran.output, "FAIL");
  const bool wrong_bytes = why.find("checksum(") != std::string::npos || why.find("same(") != std::string::npos;
  const bool same = status == Status::timeout ? hung
                    : status == Status::crash ? died
                    : failure.refused         ? refused || (checked && !wrong_bytes)
                                              : checked;
  return {same ? Trial::End::confirmed : Trial::End::not_shown, (hung ? "hung" : ran.how) + why};
}

}  // namespace svmcheck::repro
