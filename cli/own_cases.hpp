// --cases: the user's sequence files as cases of the suite `own`. docs/extending.md has the rules.
#pragma once

#include <filesystem>

#include "harness/explore/sequence.hpp"
#include "harness/results/model.hpp"

namespace svmcheck {

struct SequenceFile {
  std::filesystem::path path;
  std::string text;  // In UTF-8, with plain line ends.
  explore::Sequence sequence;
};

// Throws InputError, which names the file and the line, unless it holds a legal program.
SequenceFile load_sequence_file(const std::filesystem::path& path);

// Those in `folder` and below it, by the names of their cases. Throws InputError also when there is none.
std::map<std::string, SequenceFile> load_own_cases(const std::filesystem::path& folder);

// The built-in cases, and those of --cases if it was given.
Catalog catalog_with(const OwnCases& own);

}  // namespace svmcheck
