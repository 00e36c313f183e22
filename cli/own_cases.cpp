#include "cli/own_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "cli/commands.hpp"
#include "harness/explore/model.hpp"
#include "harness/os/files.hpp"
#include "harness/results/known_cases.hpp"
#include "harness/text/csv_line.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_files = 10'000;
constexpr std::size_t longest_name = 100;

bool is_step_line(std::string_view line) {
  const std::vector<std::string> words = words_of(line.substr(0, line.find('#')));
  return !words.empty() && read_number<explore::Number>(words[0]);
}

// A text file that only looks like one is taken too, so that a slip in its heading is an error and loses no case.
bool is_sequence_file(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension.ends_with('~') || extension == ".bak" || extension == ".orig") return false;
  std::ifstream file(path, std::ios::binary);
  std::string start(64 << 10, '\0');
  if (!file || extension == ".seq") return true;
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  std::vector<std::string> lines = text_lines(start);
  std::erase_if(lines, [](const std::string& line) { return trimmed(line.substr(0, line.find('#'))).empty(); });
  const auto is_heading = [](const std::string& line) { return lower_case(trimmed(line)).starts_with("svmcheck-seq"); };
  if (extension != ".txt") return !lines.empty() && is_heading(lines.front());
  const auto has_fields = [](const std::string& line) {
    return is_step_line(line) && line.find('=') != std::string::npos;
  };
  if (lines.empty() || std::ranges::any_of(lines, is_heading) || std::ranges::any_of(lines, has_fields)) return true;
  complain(fmt::format("{} is no sequence file, and is passed over", path.string()));
  return false;
}

// finding-1/sequence.txt is own.finding_1, and maps/Two reads.txt is own.maps_two_reads.
std::string own_case_name(const fs::path& file, fs::path relative) {
  relative.replace_extension();
  if (relative.filename() == "sequence" && relative.has_parent_path()) relative = relative.parent_path();
  std::string name;
  for (const char c : lower_case(relative.string())) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
    if (plain || (!name.empty() && name.back() != '_')) name += plain ? c : '_';
  }
  if (name.ends_with('_')) name.pop_back();
  if (name.empty() || name.size() > longest_name) {
    throw InputError(fmt::format("{}: its name makes no name for a case, which has from 1 to {} of a-z, 0-9 and _",
                                 file.string(), longest_name));
  }
  return fmt::format("{}.{}", own_suite, name);
}

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  std::size_t entries = 0;
  try {
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink), end;
         entry != end; ++entry) {
      if (++entries > most_files)
        throw InputError(fmt::format("--cases {} is past the limit of {} files", folder.string(), most_files));
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file() || !entry->exists()) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot read --cases {}: {}", folder.string(), error.code().message()));
  }
  std::ranges::sort(files);
  std::erase_if(files, [](const fs::path& file) { return !is_sequence_file(file); });
  return files;
}

// The comment at the top of the file.
std::string sentence_in(const SequenceFile& file) {
  std::string sentence;
  for (const std::string& line : words_of(file.text, "\n")) {
    const std::string_view text = trimmed(line);
    if (is_step_line(text) || sentence.ends_with('.')) break;
    if (text.starts_with('#')) sentence += fmt::format(" {}", trimmed(text.substr(1)));
  }
  return trimmed(sentence).empty() ? fmt::format("A sequence of {}.", counted(file.sequence.steps.size(), "step"))
                                   : one_line(trimmed(sentence).substr(0, 300));
}

}  // namespace

SequenceFile load_sequence_file(const fs::path& path) {
  SequenceFile file{path};
  std::vector<std::size_t> step_lines;
  std::size_t number = 0;
  for (const std::string& line : text_lines(os::read_file(path, 1 << 20))) {
    file.text += line + "\n";
    ++number;
    if (is_step_line(line)) step_lines.push_back(number);
  }
  file.sequence = explore::parse_sequence(file.text, path.string());
  const std::string objection = explore::objection_to(file.sequence, {});
  if (objection.empty()) return file;
  const std::vector<explore::Step>& steps = file.sequence.steps;
  const auto illegal = std::ranges::partition_point(steps, [&](const explore::Step& last) {
    return explore::objection_to({{steps.data(), &last + 1}, 1, file.sequence.threads}, {}).empty();
  });
  throw InputError(fmt::format("{}, line {}: this is not a legal program, so it is not run: {}", path.string(),
                               step_lines.at(illegal - steps.begin()), objection));
}

std::map<std::string, SequenceFile> load_own_cases(const fs::path& folder) {
  std::error_code absent;
  const bool one_file = fs::is_regular_file(folder, absent);
  std::map<std::string, SequenceFile> cases;
  for (const fs::path& file : one_file ? std::vector{folder} : files_below(folder)) {
    const std::string name = own_case_name(file, one_file ? file.filename() : file.lexically_relative(folder));
    const auto [earlier, added] = cases.emplace(name, load_sequence_file(file));
    if (!added) {
      throw InputError(fmt::format("{} and {} would both be the case {}: rename one", earlier->second.path.string(),
                                   file.string(), name));
    }
  }
  if (cases.empty()) {
    throw InputError(fmt::format("--cases {} holds no sequence file; one begins with the line 'svmcheck-sequence 1'",
                                 folder.string()));
  }
  return cases;
}

Catalog catalog_with(const OwnCases& own) {
  Catalog catalog = built_in_catalog();
  if (own.folder.empty()) return catalog;
  for (const auto& [name, file] : load_own_cases(own.folder)) {
    std::set<const Kind*> kinds;
    for (const explore::Step& step : file.sequence.steps) kinds.insert(step.kind);
    kinds.erase(nullptr);
    CaseInfo info{.name = name, .requirement = std::string(own_requirement), .input = to_text(file.sequence)};
    if (kinds.size() == 1) info.kind = (*kinds.begin())->name;
    for (const Kind* kind : kinds) {
      if (!kind->claim.extension.empty()) info.extensions.emplace(kind->claim.extension);
    }
    catalog.cases.push_back(std::move(info));
    catalog.descriptions[name] = sentence_in(file);
  }
  // Before the first case of a later suite: the built-in order, and so the digest, stays as it is.
  const auto own_start = catalog.cases.begin() + std::ssize(built_in_catalog().cases);
  std::rotate(std::find_if(catalog.cases.begin(), own_start,
                           [](const CaseInfo& info) { return suite_of(info.name) > own_suite; }),
              own_start, catalog.cases.end());
  return catalog;
}

}  // namespace svmcheck
