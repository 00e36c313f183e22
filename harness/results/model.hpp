// Requirements, cases and their results: what every other part of svmcheck speaks in.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "harness/results/selection.hpp"
#include "harness/text/input_error.hpp"

namespace svmcheck {

enum class Status { pass, fail, crash, timeout, flaky, warn, unsupported, notrun };
enum class FaultClass { data, ordering, query, error_code };

inline constexpr std::array all_statuses{Status::pass,  Status::fail, Status::crash,       Status::timeout,
                                         Status::flaky, Status::warn, Status::unsupported, Status::notrun};
inline constexpr std::array all_classes{FaultClass::data, FaultClass::ordering, FaultClass::query,
                                        FaultClass::error_code};

std::string_view name_of(Status status);
std::string_view name_of(FaultClass fault_class);
std::optional<Status> parse_status(std::string_view text);
std::optional<FaultClass> parse_class(std::string_view text);
std::string_view svmcheck_version();

// True of fail, crash, timeout and flaky.
bool is_failure(Status status);

enum class Severity { none, wrong_code, wrong_data, fatal };
Severity severity_of(Status status, FaultClass fault_class);

// "3.0.14" as {3, 0, 14}; missing parts are 0.
std::array<int, 3> parse_version(std::string_view text);

struct Requirement {
  std::string id;
  std::string text;
  std::string section;
  std::string link;
  std::string since;  // The revision from which the rule is firm; empty where the specification leaves it open.
  FaultClass fault_class = FaultClass::data;
  std::string untestable;  // Why no case checks it; empty when cases do.
  std::string extension;   // That defines it; empty for a rule of the core.
  bool loader = false;     // The ICD loader answers the call, so its cases say nothing of the driver.

  // Whether breaking it is a failure on a device of this OpenCL version, and not only a warning.
  bool binds(std::string_view device_version) const;
  // Whether its cases make a call that the driver must turn down. All other cases are valid programs.
  bool about_invalid_call() const { return fault_class == FaultClass::error_code; }
};

struct CaseInfo {
  std::string name;
  std::string requirement;
  std::string kind;                  // The memory kind; empty for a case that has none.
  bool alone = false;                // May leave the process unusable, so it gets a worker to itself.
  bool brief = false;                // A few calls and no kernel, so that a hang shows early.
  std::string input;                 // What a generated case is to run; empty for a registered one.
  std::set<std::string> extensions;  // Those of its rule and of the memory kinds that it uses.
  std::string treatment;             // What its worker is to do with its calls, such as "record"; usually nothing.
  std::set<std::string> uses;        // Its memory kinds and features, as the words of --uses.
  bool quick = false;                // It is among the cases of --quick.
  bool overlaps = false;             // The host and a kernel must run at once, which takes two cores on a CPU.
  bool lengthy = false;              // It takes as long as some dozens of other cases.
};

// A word of --uses: a memory kind or a feature.
struct UseWord {
  std::string name;
  std::string title;
  bool is_kind = false;
  std::string claim;            // The capability that a device needs for it; empty where there is none to ask.
  std::set<std::string> means;  // What CaseInfo::uses has for it: itself, or the parts of a compound kind.
};

// A sentence for each suite ("chase") and each scenario ("chase.list").
using Descriptions = std::map<std::string, std::string, std::less<>>;

struct Catalog {
  std::vector<CaseInfo> cases;  // In the order of their names.
  std::map<std::string, Requirement> requirements;
  Descriptions descriptions;
  std::vector<UseWord> use_words;

  // Tells two builds apart that have other cases.
  std::string digest() const;
};

// A window on wrong data, as hexadecimal pairs separated by spaces.
struct ByteDifference {
  std::uint64_t offset = 0;
  std::string expected;
  std::string got;
};

struct Result {
  std::string name;
  Status status = Status::notrun;
  FaultClass fault_class = FaultClass::data;
  std::string requirement;
  std::string kind;
  std::string call;
  std::string message;
  std::string output;            // What the driver printed.
  bool refused = false;          // A valid call was turned down, so the case could not reach what it checks.
  std::string case_requirement;  // The case's own, where what went wrong breaks another.
  std::optional<ByteDifference> bytes;
  std::optional<Status> first_status;  // How a flaky case failed, or the failure that a warning stands for.
  std::vector<std::string> after;      // The cases that must run before it, in one process, for it to fail.
  std::string repeat;                  // The command that repeats a generated case; empty for a registered one.
  double seconds = 0;
  bool loader = false;   // As in its requirement.
  std::string payload;   // What a generated case hands to the command that made it.
  std::string evidence;  // What its calls were like, in the short form that causes are found from.

  Severity severity() const;
  // The same, but a warning has the severity of the failure that it stands for.
  Severity deviation() const;
  // "wrong data", "crash" and so on.
  std::string_view what_went_wrong() const;
};

// The failures that one fault of a driver seems to explain.
struct Cause {
  std::string id;
  std::string title;
  bool valid_program = true;
  std::vector<std::string> cases;  // The one that shows it best comes first.
  std::string workaround;          // Empty unless one was shown to work.
  std::string reproducer;          // A C file made of the first case, or else
  std::string no_reproducer;       // why there is none.
};

// The times of one operation, repeated, in seconds.
struct Figure {
  std::string metric;
  std::uint64_t at = 0;  // Bytes; for a launch, declared pointers.
  unsigned samples = 0;
  double least = 0;
  double low = 0;  // The quartiles.
  double median = 0;
  double high = 0;
  double yardstick = 0;  // The median of the host alone doing the like, in the same rounds; 0 where there is none.
};

enum class ZeroCopy { no, yes, unknown };

// One topic on one memory kind. Only one whose status is `pass` has figures.
struct Measurement {
  std::string name;  // Such as "map.svm_coarse".
  std::string kind;
  Status status = Status::notrun;
  std::string message;
  std::optional<ZeroCopy> zero_copy;  // Of a map.
  std::uint64_t alignment = 0;        // Of the host pointer, where that is the topic.
  std::vector<Figure> figures;
};

using Capability = std::variant<bool, std::uint64_t, std::string, std::vector<std::string>>;

struct Device {
  std::string name;
  std::string platform;
  std::string vendor;  // The platform's.
  std::string type;    // cpu, gpu, accelerator or other.
  std::string icd;
  std::string driver_version;
  std::string loader;
  std::string library;              // The file that `icd` turned out to be.
  std::string library_digest;       // Of its contents: two builds of a driver may give one version.
  std::vector<std::string> layers;  // The libraries that stood between svmcheck and the driver.
  std::string selector;             // Picks this device when `icd` is the only driver.
  unsigned position = 0;            // Among its driver's devices.
  std::map<std::string, Capability> capabilities;
  std::vector<Result> results;
  std::vector<Cause> causes;  // The worst first.
  std::vector<Measurement> measurements;

  // Null where the results do not say, or not in this form.
  template <class T>
  const T* capability(const std::string& key) const {
    const auto found = capabilities.find(key);
    return found == capabilities.end() ? nullptr : std::get_if<T>(&found->second);
  }
  // Whether that list of its capabilities holds the word; nothing where there is no such list.
  std::optional<bool> lists(const std::string& key, std::string_view word) const;
  std::string opencl_version() const;
  // What it claims to offer, as far as losing it matters to a program that shares memory.
  std::set<std::string> claims() const;
  std::string title() const;
  // Without their folders.
  std::string layer_names() const;
};

struct Run {
  std::string kind = "run";
  std::string version{svmcheck_version()};
  std::string subject;  // Which program it ran, where the names of its cases do not say.
  std::string date;     // When it began, as 2026-01-31T12:00:00Z; empty in results that do not say.
  std::string label;    // The user's.
  std::string catalog;  // Catalog::digest() of all the cases that its svmcheck had.
  bool complete = false;
  std::size_t lost_results = 0;  // Those that its file was written with, and no longer holds.
  std::uint64_t seed = 1;
  Selection selection;
  std::map<std::string, std::string> host;
  std::map<std::string, Requirement> requirements;
  std::vector<Device> devices;
  std::vector<Device> unselected;  // Those that were there, and that --device left out.
  std::vector<std::string> notes;  // What happened outside any case: a driver that did not load, and the like.
  double seconds = 0;
  double worker_seconds = 0;  // Summed over the cases.
  double driver_seconds = 0;  // The part of worker_seconds spent inside OpenCL calls.
  Descriptions descriptions;  // Read them through description_of, which also serves results that have none.

  // The requirement that a result cites, or a blank one.
  const Requirement& requirement_of(const Result& result) const;
};

inline constexpr const char* measure_run_kind = "measure";

// For a run that is made of parts: it began when the first did, and has the labels and descriptions of all.
void add_origin(Run& whole, const Run& part);

// Whether the run holds measurements and no conformance case.
bool is_measure_only(const Run& run);

struct Tally {
  std::array<std::size_t, all_statuses.size()> counts{};

  void add(Status status) { ++counts.at(static_cast<std::size_t>(status)); }
  std::size_t of(Status status) const { return counts.at(static_cast<std::size_t>(status)); }
  std::size_t failures() const;
  // Cases that ran: unsupported and notrun ones never count toward a pass rate.
  std::size_t tested() const { return of(Status::pass) + of(Status::warn) + failures(); }
};

// The first part of a case's name.
std::string_view suite_of(std::string_view case_name);
// The first two parts.
std::string_view scenario_of(std::string_view case_name);

// The shell command that runs this case again.
std::string repeat_command(const Run& run, const Device& device, const Result& result);

}  // namespace svmcheck
