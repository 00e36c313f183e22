#include "tests/os/helper.hpp"

#include <gtest/gtest.h>

#include <cstdio>
#include <thread>

#include "harness/os/crashes.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/pages.hpp"

namespace svmcheck::os {
namespace {

Notes* own_notes = nullptr;

[[noreturn]] void hang() {
  while (true) std::this_thread::sleep_for(std::chrono::seconds(1));
}

// Fills a page, and then one byte of the next.
void overrun(Access next) {
  auto* const pages = static_cast<char*>(map_pages(2 * page_size()));
  protect_pages(pages + page_size(), page_size(), next);
  for (std::size_t i = 0; i <= page_size(); ++i) static_cast<volatile char*>(pages)[i] = 1;
}

// The lock shows from outside whether this process lives.
void hold_lock() {
  LogFile file(parent::job());
  own_notes->begun = file.lock() ? 1 : 0;
  hang();
}

void start_lock_holder() {
  Helper holder("hold_lock", parent::job());
  own_notes->begun = holder.until([&] { return holder.notes().begun == 1; }) ? 1 : 0;
  hang();
}

int be_helper(const std::vector<std::string>& words) {
  own_notes = static_cast<Notes*>(parent::connect());
  if (own_notes == nullptr) return 2;
  before_crash([] { own_notes->crashed = 1; });
  const std::map<std::string, std::function<void()>> deeds{
      {"echo", [] { parent::send(parent::job()); }},
      {"wait", [] { parent::send("before"), parent::wait(), parent::send(" after"); }},
      {"exit", [] { std::exit(std::stoi(parent::job())); }},
      {"abort", [] { std::fputs("last words", stderr), std::abort(); }},
      {"overrun", [] { overrun(Access::none); }},
      {"overrun_read_only", [] { overrun(Access::read); }},
      {"overrun_open", [] { overrun(Access::read_write); }},
      {"overrun_on_thread", [] { std::thread(overrun, Access::none).join(); }},
      {"flood", [] { std::fputs(std::string(8 << 20, 'x').c_str(), stdout), hang(); }},
      {"hold_lock", hold_lock},
      {"start_lock_holder", start_lock_holder},
      {"show",
       [&] {
         for (std::size_t i = 1; i < words.size(); ++i) std::printf("[%s]\n", words[i].c_str());
         std::printf("%s,%s", environment("OS_TEST_KEPT").c_str(), environment("OS_TEST_HIDDEN").c_str());
       }},
  };
  deeds.at(words[0])();
  return 0;
}

}  // namespace

Helper::Helper(const std::string& deed, std::string_view job)
    : Child(deed, job, [](std::string_view entry) { return !entry.starts_with("OS_TEST_HIDDEN="); }) {}

bool Helper::until(const std::function<bool()>& condition) {
  return eventually([&] {
    const bool holds = condition();
    read([&](std::string_view bytes) { sent += bytes; }, [&](std::string_view bytes) { printed += bytes; });
    if (!holds) wait_for_any({this});
    return holds;
  });
}

std::string Helper::finish() {
  until([&] { return ending().has_value(); });
  return ending().value_or("still runs");
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace svmcheck::os

int main(int count, char** arguments) {
  const std::vector<std::string> words = svmcheck::os::begin_program(count, arguments);
  if (!words.empty() && !words[0].starts_with("--")) return svmcheck::os::be_helper(words);
  testing::InitGoogleTest(&count, arguments);
  return RUN_ALL_TESTS();
}
