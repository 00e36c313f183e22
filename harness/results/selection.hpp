// Which cases and devices a run was asked for.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace svmcheck {

struct Device;

// `*` stands for any run of characters, dots too, and `?` for one. The whole name must match.
bool glob_matches(std::string_view glob, std::string_view name);
bool has_wildcard(std::string_view glob);

// The suite `large` holds the cases that run only with --large.
bool needs_large(std::string_view case_name);

// The suite `own` holds the user's sequence files, which run only with --cases.
inline constexpr std::string_view own_suite = "own";
bool is_own_case(std::string_view case_name);

// Whether a word of --filter or --exclude stands for this case: as a glob, or as the id of its scenario or its
// requirement. The name of a case stands for that case alone.
bool filter_matches(std::string_view filter, std::string_view case_name);

// Where --cases found the user's own cases.
struct OwnCases {
  std::string folder;  // Empty without --cases.

  // The folder may lie elsewhere on each machine of a pool. The catalog's digest tells its contents apart.
  bool operator==(const OwnCases& other) const { return folder.empty() == other.folder.empty(); }
};

// What an application uses, as words of Catalog::use_words. Empty: no choice was made, and every case counts.
using Profile = std::set<std::string>;

struct Shard {
  unsigned index = 1;
  unsigned count = 1;

  // A case's shard follows from its name alone, so that machines and versions agree on it.
  bool holds(std::string_view case_name) const;
  bool operator==(const Shard&) const = default;
};

// Reads "I/N".
Shard parse_shard(std::string_view text);

struct Selection {
  std::vector<std::string> filters;
  std::vector<std::string> excludes;
  std::vector<std::string> devices;
  Shard shard;
  bool large = false;
  bool shuffle = false;
  // Of joined runs whose cases the members above can only bound: a case must be in one of these too.
  std::vector<Selection> parts;
  Profile uses;
  OwnCases own_cases;
  bool quick = false;  // Of the built-in cases, only those that catch most for their time.

  bool includes(std::string_view case_name) const;
  // Whether it surely includes every case that the glob matches.
  bool covers(std::string_view glob) const;
  // Whether it leaves out cases or devices that a plain run has.
  bool is_partial() const;
  // The options that choose these cases, each after a space.
  std::string arguments() const;
  // The same for a reader, with its parts and devices.
  std::string description() const;
  bool operator==(const Selection&) const = default;
};

// Exactly the cases that either includes.
Selection united(const Selection& a, const Selection& b);

// The positions in `devices` that a selector (index:0, type:gpu, name:H200 or a bare word) picks; maybe none.
// Throws InputError for a malformed selector, and for a bare word whose readings disagree.
std::vector<std::size_t> select_devices(std::string_view selector, const std::vector<const Device*>& devices);

}  // namespace svmcheck
