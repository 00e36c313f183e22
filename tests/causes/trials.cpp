#include "tests/causes/trials.hpp"

#include "harness/os/files.hpp"
#include "harness/results/json.hpp"
#include "harness/results/responses.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::fitting {
namespace {

constexpr std::string_view bug_ending = ".1.json";
constexpr std::size_t partners_of_a_bug = 3;
// There are few runs with no injected bug, and they are what users meet.
constexpr double weight_of_a_real_driver = 8;
constexpr std::array lesser_views{View::unprobed, View::without_trails, View::without_evidence, View::sample,
                                  View::failing_suites};

struct Bug {
  std::string name;
  std::map<std::string, Result> failures;  // That the driver does not have by itself.
};

Run read_run(const std::filesystem::path& file) { return parse_results(os::read_file(file), file.string()); }

void narrow_to(View view, std::vector<Result>& results) {
  std::set<std::string> failing_suites;
  for (Result& result : results) {
    if (view == View::unprobed)
      result.evidence = result.evidence.substr(0, result.evidence.find(evidence::responses_mark));
    if (view == View::without_trails) result.evidence = std::string(evidence::without_trail(result.evidence));
    if (view == View::without_evidence) result.evidence.clear();
    if (is_failure(result.status) && stable_hash(suite_of(result.name)) % 3 != 0)
      failing_suites.emplace(suite_of(result.name));
  }
  std::erase_if(results, [&](const Result& each) {
    if (view == View::sample) return stable_hash(each.name) / 7 % (is_failure(each.status) ? 3 : 16) != 0;
    return view == View::failing_suites && !failing_suites.contains(std::string(suite_of(each.name)));
  });
}

class Driver {
 public:
  explicit Driver(const std::filesystem::path& folder) : run_(read_run(folder / "no-bug.json")) {
    if (std::filesystem::exists(folder / "races.txt")) {
      for (std::string& name : words_of(os::read_file(folder / "races.txt"), "\n")) races_.insert(std::move(name));
    }
    const std::vector<Cause>& own = run_.devices.at(0).causes;
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (const std::string& name : own[i].cases) own_faults_[name] = first_own_fault + i;
    }
  }

  Bug read_bug(const std::filesystem::path& file, std::string name) const {
    Bug bug{std::move(name)};
    const Run run = read_run(file);
    for (const Result& result : run.devices.at(0).results) {
      if (counts(run, result) && !own_faults_.contains(result.name) && !races_.contains(result.name))
        bug.failures.emplace(result.name, result);
    }
    return bug;
  }

  Trial trial(const std::vector<const Bug*>& bugs, View view, double weight) const {
    Trial trial{view, weight};
    Device device = run_.devices.at(0);
    std::map<std::string, std::size_t> faults = own_faults_;
    for (Result& result : device.results) {
      for (std::size_t i = 0; i < bugs.size(); ++i) {
        const auto failure = bugs[i]->failures.find(result.name);
        if (failure == bugs[i]->failures.end()) continue;
        result = failure->second;
        faults[result.name] = i;
      }
    }
    narrow_to(view, device.results);
    for (const Result& result : device.results) {
      if (!counts(run_, result)) continue;
      trial.results.push_back(result);
      trial.faults.push_back(faults.at(result.name));
    }
    for (const Bug* bug : bugs) trial.bugs.push_back(bug->name);
    for (const Result& result : trial.results) trial.failures.push_back({&result, causes::symptom_of(result)});
    trial.index = std::make_unique<causes::FeatureIndex>(run_, device, trial.failures);
    return trial;
  }

 private:
  static bool counts(const Run& run, const Result& result) {
    return is_failure(result.status) && causes::fails_as_valid_program(run, result);
  }

  Run run_;
  std::set<std::string> races_;
  std::map<std::string, std::size_t> own_faults_;
};

bool are_apart(const Bug& one, const Bug& other) {
  return std::ranges::none_of(one.failures, [&](const auto& each) { return other.failures.contains(each.first); });
}

}  // namespace

Score Trial::score(const causes::Points& points) const {
  // For each group that holds failures of a bug, how many of each.
  std::vector<std::array<std::size_t, first_own_fault>> holders;
  Score score;
  for (const causes::Failures& group : causes::group_valid_programs(failures, *index, points)) {
    std::array<std::size_t, first_own_fault + 1> counts{};
    for (const causes::Failure& failure : group) ++counts.at(std::min(fault_of(failure), first_own_fault));
    if (counts[0] + counts[1] == 0) continue;
    holders.push_back({counts[0], counts[1]});
    score.mixed = score.mixed || counts[first_own_fault] > 0;
  }
  const auto home_of = [&](std::size_t bug) {
    return std::ranges::max_element(holders, {}, [&](const auto& counts) { return counts.at(bug); });
  };
  score.counted_right = holders.size() == bugs.size() && (bugs.size() < 2 || home_of(0) != home_of(1));
  score.placed_right = score.counted_right &&
                       std::ranges::all_of(holders, [](const auto& counts) { return counts[0] * counts[1] == 0; });
  return score;
}

std::vector<Trial> read_trials(const std::filesystem::path& folder) {
  const Driver driver(folder);
  std::vector<Bug> bugs;
  for (const std::filesystem::path& file :
       std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder), {})) {
    const std::string name = file.filename().string();
    if (!name.ends_with(bug_ending) || name.find('+') != std::string::npos) continue;
    Bug bug = driver.read_bug(file, name.substr(0, name.size() - bug_ending.size()));
    if (!bug.failures.empty()) bugs.push_back(std::move(bug));
  }
  std::ranges::sort(bugs, {}, [](const Bug& bug) { return stable_hash(bug.name); });

  std::vector<Trial> trials;
  trials.push_back(driver.trial({}, View::whole, weight_of_a_real_driver));
  for (const View view : lesser_views) trials.push_back(driver.trial({}, view, 1));
  for (auto bug = bugs.begin(); bug != bugs.end(); ++bug) {
    trials.push_back(driver.trial({&*bug}, View::whole, 1));
    std::size_t partners = 0;
    for (auto other = bug + 1; other != bugs.end() && partners <= partners_of_a_bug; ++other) {
      if (!are_apart(*bug, *other)) continue;
      const bool is_extra = partners++ == partners_of_a_bug;
      const View view = is_extra ? lesser_views.at((bug - bugs.begin()) % lesser_views.size()) : View::whole;
      trials.push_back(driver.trial({&*bug, &*other}, view, is_extra ? 0.5 : 1.0 / partners_of_a_bug));
    }
  }
  return trials;
}

}  // namespace svmcheck::fitting
