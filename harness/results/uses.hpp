// Which cases speak for an application that uses only some memory kinds and features. built_in_catalog().use_words has
// the words to choose from.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// Among the `uses` of a case that is no valid program. No profile can name it.
inline constexpr const char* invalid_calls = "invalid_calls";

// What a case needs of a profile. It counts when it is a valid program, and the profile has all that it uses.
struct Needs {
  bool valid_program = true;
  std::set<std::string> uses;  // Empty for a case that touches every application: a barrier, an event, a death.
};

// A case that this build does not have needs nothing, and nor does a user's own.
Needs needs_of(std::string_view case_name);
// The same, but the result speaks for a case that this build does not have.
Needs needs_of(const Run& run, const Result& result);
// The same, without the cost of a list of uses.
bool is_valid_program(const Run& run, const Result& result);

// The profile's words with all that they mean, which is what Needs::uses is held against.
std::set<std::string> meaning_of(const Profile& profile);

// An empty profile takes every case.
bool is_within(const Profile& profile, const Needs& needs);
bool is_within(const Profile& profile, std::string_view case_name);

}  // namespace svmcheck
