// The choice of --uses and --profile: reading it, and holding results and baselines to it. docs/gate.md has the rules.
#pragma once

#include "harness/verdict/gate.hpp"

namespace svmcheck {

// The words of a list or of a profile file, as people type them. Throws InputError, which names `source`, for a word
// that means nothing and for a text with none.
Profile parse_profile(std::string_view text, const std::string& source);
// Throws InputError unless it names a memory kind: features alone would leave next to no case, and pass.
void need_a_kind(const Profile& profile);

// Says how many of the catalog's cases the selection would have but for its profile, and why they are left out.
std::string left_out_note(const Catalog& all, Selection selection);

// Makes the results those that a run with this profile would have had, with a note of what is left out. Throws
// InputError when they were made with a profile that lacks a part of this one. Returns the note, if it adds one.
std::string narrow(Run& run, const Profile& profile, const std::string& source);

// Narrows `run`, and judges it against the same part of the baseline. A note says what would stop the gate outside it.
Verdict judge_within(Run& run, Baseline baseline, const GateOptions& options, const Profile& profile,
                     const std::string& source);

// Whether losing this capability can matter to an application with the profile.
bool depends_on(const Profile& profile, const std::string& claim);
// The profile's words that the device does not claim.
Profile unclaimed(const Profile& profile, const Device& device);
// Whether the device has none of the profile's memory kinds.
bool lacks_every_kind(const Profile& profile, const Device& device);

}  // namespace svmcheck
