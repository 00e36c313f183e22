#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "harness/check/suppressions.hpp"
#include "harness/check/watch.hpp"
#include "harness/os/files.hpp"
#include "harness/text/text.hpp"
#include "reports/check/formats.hpp"

namespace svmcheck {
namespace {

// The files of a check have names of their own, so that its folder can hold a run's results as well.
class CheckFolder {
 public:
  // Shows now, not after the program's run, whether the files can be written. None of `inputs` is ever replaced.
  CheckFolder(std::filesystem::path folder, const std::vector<std::string>& inputs) : folder_(std::move(folder)) {
    for (const check::Format& format : check::formats()) {
      const std::filesystem::path file = folder_ / format.name;
      std::error_code absent;
      const auto is_it = [&](const std::string& input) { return std::filesystem::equivalent(input, file, absent); };
      if (std::ranges::any_of(inputs, is_it)) continue;
      std::string start(600, '\0');
      if (std::filesystem::is_regular_file(file, absent) &&
          std::ifstream(file, std::ios::binary).read(start.data(), start.size()).gcount() > 0 &&
          start.find(format.sign) == std::string::npos) {
        throw InputError(file.string() + " is not from 'svmcheck check', and would be lost: choose another --out");
      }
      os::AtomicFiles().add(file, "");
      formats_.push_back(format);
    }
  }

  // What is there must not pass for the outcome of a check that is then killed.
  void clear() const {
    std::error_code ignored;
    for (const check::Format& format : formats_) {
      if (std::filesystem::is_regular_file(folder_ / format.name, ignored))
        std::filesystem::remove(folder_ / format.name, ignored);
    }
  }

  // Returns the lines that say where things are.
  std::string write(const check::Report& report) const {
    const std::map<std::string_view, const char*> labels{{check::page_name, "Report"},
                                                         {check::profile_name, "For --profile"},
                                                         {check::suppressions_name, "Lines for --suppress"}};
    std::string places;
    os::AtomicFiles files;
    for (const check::Format& format : formats_) {
      const std::string text = format.text(report);
      if (text.empty()) continue;
      const std::filesystem::path file = std::filesystem::absolute(folder_ / format.name);
      files.add(file, text);
      if (labels.contains(format.name))
        places += fmt::format("{}: {}\n", labels.at(format.name), one_line(file.string()));
    }
    files.commit();
    return places;
  }

 private:
  std::filesystem::path folder_;
  std::vector<check::Format> formats_;
};

// Where the options end: at "--", or else at the program's name. All that follows is the program's.
std::vector<std::string>::const_iterator end_of_options(const std::vector<std::string>& words) {
  auto word = words.begin();
  while (word != words.end() && *word != "--" && word->starts_with('-')) {
    const bool takes_value = *word == "--icd" || *word == "--out" || *word == "--suppress";
    word += takes_value && word + 1 != words.end() && word[1] != "--" ? 2 : 1;
  }
  return word;
}

// Standard output is the program's.
void tell(std::string_view text) { std::fputs(log_safe(text).c_str(), stderr); }

}  // namespace

ExitCode check_command(const Invocation& invocation) {
  constexpr std::size_t largest_suppression_file = 1 << 20;
  const std::string usage = "check [options] -- PROGRAM [ARGUMENTS]";
  const std::vector<std::string>& words = invocation.words;
  const auto end = end_of_options(words);
  check::Request request{.command = {end != words.end() && *end == "--" ? end + 1 : end, words.end()}};
  std::optional<std::string> out;
  std::vector<std::string> suppression_files;
  Arguments(
      usage,
      "Runs your program, unchanged, and finds where it breaks a rule of shared memory that its driver forgives\n"
      "and another may not. For Linux. Build with -g to get files and lines. The summary goes to standard error.\n"
      "It writes check.html, check.json, check.xml (JUnit), check.profile (for --profile) and check.supp (a\n"
      "line for each finding, for --suppress).\n\n"
      "Exit code: 1 for an error, or else 3 when no OpenCL call was seen or the program failed, or else 0.\n"
      "A warning, such as a leak, does not change it.")
      .drivers(request.drivers)
      .text("out", "DIR", out, "where the reports go (default: svmcheck-check)")
      .list("suppress", "FILE", suppression_files,
            "findings to accept, one a line, such as 'leak in:libfoo.so' or 'svm_without_map at:fill'; may be repeated")
      .flag("perturb", request.perturb,
            "take the freedoms of a discrete GPU, so that a wrong program gets wrong results")
      .parse({words.begin(), end});
  check::need_the_layer();
  if (request.command.empty()) throw InputError("a program is needed: svmcheck " + usage);

  std::vector<check::Suppression> suppressions;
  std::vector<std::string> notes;
  for (const std::string& file : suppression_files) {
    std::ranges::move(check::parse_suppressions(os::read_file(file, largest_suppression_file), file, notes),
                      std::back_inserter(suppressions));
  }
  const CheckFolder folder(out.value_or("svmcheck-check"), suppression_files);
  request.on_start = [&] { folder.clear(); };

  check::Report report = check::watch(request);
  check::suppress(report, std::move(suppressions));
  report.notes.insert(report.notes.end(), notes.begin(), notes.end());
  tell(check::terminal_summary(report, Palette(stderr)));
  tell(folder.write(report));
  return report.code();
}

}  // namespace svmcheck
