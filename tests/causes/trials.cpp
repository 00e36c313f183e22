#include "tests/causes/trials.hpp"

#include "harness/os/files.hpp"
#include "harness/results/json.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::fitting {
namespace {

constexpr std::string_view bug_ending = ".1.json";

struct Bug {
  std::string name;
  std::map<std::string, Result> failures;  // That the driver does not have by itself.
};

Run read_run(const std::filesystem::path& file) { return parse_results(os::read_file(file), file.string()); }

class Driver {
 public:
  explicit Driver(const std::filesystem::path& folder) : run_(read_run(folder / "no-bug.json")) {
    if (std::filesystem::exists(folder / "races.txt")) {
      for (std::string& name : words_of(os::read_file(folder / "races.txt"), "\n")) races_.insert(std::move(name));
    }
    const Trial clean = trial({});
    const std::vector<causes::Failures> groups = causes::group_valid_programs(clean.failures, *clean.index);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      for (const causes::Failure& failure : groups[i]) own_faults_[failure.result->name] = first_own_fault + i;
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

  Trial trial(const std::vector<const Bug*>& bugs) const {
    Trial trial;
    Device device = run_.devices.at(0);
    const auto add = [&](const Result& result, std::size_t fault) {
      trial.results.push_back(result);
      trial.faults.push_back(fault);
    };
    for (Result& result : device.results) {
      const auto own = own_faults_.find(result.name);
      if (counts(run_, result)) add(result, own != own_faults_.end() ? own->second : first_own_fault);
      for (std::size_t i = 0; i < bugs.size(); ++i) {
        const auto failure = bugs[i]->failures.find(result.name);
        if (failure != bugs[i]->failures.end()) add(result = failure->second, i);
      }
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
  trials.push_back(driver.trial({}));
  for (auto bug = bugs.begin(); bug != bugs.end(); ++bug) {
    trials.push_back(driver.trial({&*bug}));
    const auto partner = std::find_if(bug + 1, bugs.end(), [&](const Bug& other) { return are_apart(*bug, other); });
    if (partner != bugs.end()) trials.push_back(driver.trial({&*bug, &*partner}));
  }
  return trials;
}

}  // namespace svmcheck::fitting
