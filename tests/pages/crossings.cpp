// Adds a line "CASE CALL HOW" to the file SVMCHECK_CROSSINGS for each way in which the range of a call meets a page
// boundary, counted from the start of its memory.
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <mutex>
#include <set>

#include "harness/cl/taps.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/pages.hpp"

namespace svmcheck {
namespace {

class Crossings final : public cl::Tap {
 public:
  void start_case(const char* name) {
    const std::lock_guard lock(mutex_);
    case_ = name;
    noted_.clear();
    blocks_.clear();
  }

  void before(cl::Call& call) override {
    const std::lock_guard lock(mutex_);
    const std::uint64_t size = call["size"], page = os::page_size();
    if (size == 0) return;
    const std::uint64_t offset = call["offset"] + offset_in_block(call["address"]);
    note(call, "crosses_a_boundary", offset / page != (offset + size - 1) / page);
    note(call, "starts_beyond_the_first_page", offset >= page);
  }

  void after(cl::Call& call) override {
    const std::lock_guard lock(mutex_);
    if (call.signature.name == "clSVMAlloc") blocks_[call.returned] = call["size"];
  }

 private:
  std::uint64_t offset_in_block(std::uint64_t address) const {
    const auto behind = blocks_.upper_bound(address);
    if (behind == blocks_.begin()) return 0;
    const auto& [start, size] = *std::prev(behind);
    return address - start < size ? address - start : 0;
  }

  void note(const cl::Call& call, const char* how, bool holds) {
    if (!holds) return;
    const std::string line = case_ + " " + std::string(call.signature.name) + " " + how + "\n";
    if (noted_.insert(line).second) std::ofstream(os::environment("SVMCHECK_CROSSINGS"), std::ios::app) << line;
  }

  std::mutex mutex_;
  std::string case_;
  std::set<std::string> noted_;
  std::map<std::uint64_t, std::uint64_t> blocks_;  // The start and size of each SVM allocation.
};

// The tap is never destroyed: GoogleTest deletes its listener while a driver's thread may still make a call.
struct CrossingsStarter final : ::testing::EmptyTestEventListener {
  CrossingsStarter() { cl::add_tap(*crossings); }
  void OnTestStart(const ::testing::TestInfo& test) override { crossings->start_case(test.name()); }

  Crossings* crossings = new Crossings;
};

[[maybe_unused]] const bool tapped =
    (::testing::UnitTest::GetInstance()->listeners().Append(new CrossingsStarter), true);

}  // namespace
}  // namespace svmcheck
