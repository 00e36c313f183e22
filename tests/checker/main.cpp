// Small programs that CPU drivers forgive, each beside its legal twin. Run it with no argument for its usage.
#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <utility>

#include "tests/checker/bench.hpp"

namespace habits {
namespace {

constexpr const char* usage = R"(usage: habits ITEM...
  NAME          the bad habit
  NAME+NAME     two of them; on one allocation, if they are steps of one program
  legal:NAME    its legal twin
  legal         every legal twin
  defined       every bad habit that is no undefined behaviour
  list          prints each habit's name, check, program and traits
Each item is named on stderr before it runs. Exits with 0 if all data were right, 1 if not, and 2 for an error.
)";

const std::vector<Habit>& all_habits() {
  static const std::vector<Habit> all = [] {
    std::vector<Habit> list;
    for (const auto& group : {host_habits(), command_habits(), process_habits()})
      list.insert(list.end(), group.begin(), group.end());
    return list;
  }();
  return all;
}

const Habit& first_step(const Habit& habit) { return *std::ranges::find(all_habits(), habit.run, &Habit::run); }

struct Item {
  std::string title;
  std::vector<const Habit*> habits;
  bool legal = false;
};

bool add_items(std::vector<Item>& items, const std::string& word) {
  const size_t before = items.size();
  for (const Habit& habit : all_habits()) {
    const std::string name = habit.name;
    if (word == "legal:" + name || (word == "legal" && &first_step(habit) == &habit))
      items.push_back({"legal:" + name, {&habit}, true});
    if (word == name || (word == "defined" && (habit.traits & defined) != 0)) items.push_back({name, {&habit}});
    for (const Habit& second : all_habits()) {
      if (word.starts_with(name) && word == name + "+" + second.name) items.push_back({word, {&habit, &second}});
    }
  }
  return items.size() > before;
}

void run(Bench& bench, const Item& item) {
  std::fprintf(stderr, "habit %s\n", item.title.c_str());
  bench.bad_habits.clear();
  for (const Habit* habit : item.habits) {
    if (!item.legal) bench.bad_habits.insert(habit->name);
  }
  try {
    item.habits.front()->run(bench);
    if (item.habits.back()->run != item.habits.front()->run) item.habits.back()->run(bench);
  } catch (const Unsupported&) {
    std::fputs("unsupported\n", stderr);
  }
  bench.finish();
}

// Each item gets a call stack of its own, as it would in a process of its own. The layer would fold them otherwise.
template <size_t digit>
[[gnu::noinline]] void descend(size_t number, const std::function<void()>& work) {
  static constexpr std::array steps{descend<0>, descend<1>, descend<2>, descend<3>,
                                    descend<4>, descend<5>, descend<6>, descend<7>};
  number == 0 ? work() : steps.at(number % steps.size())(number / steps.size(), work);
  [[maybe_unused]] static volatile size_t latest;
  latest = digit;
}

void list() {
  for (const Habit& habit : all_habits()) {
    std::printf("%s %s %s", habit.name, habit.check, first_step(habit).name);
    for (const auto& [trait, word] : {std::pair(trapped, "trapped"),
                                      {perturbed, "perturbed"},
                                      {defined, "defined"},
                                      {racy, "racy"},
                                      {at_exit, "at_exit"}}) {
      if ((habit.traits & trait) != 0) std::printf(" %s", word);
    }
    std::puts("");
  }
}

}  // namespace
}  // namespace habits

int main(int argc, char** argv) try {
  using namespace habits;
  if (argc == 2 && std::string(argv[1]) == "list") return list(), 0;
  std::vector<Item> items;
  for (int i = 1; i < argc; ++i) {
    if (!add_items(items, argv[i])) return std::fprintf(stderr, "'%s' is no item\n%s", argv[i], usage), 2;
  }
  if (items.empty()) return std::fputs(usage, stderr), 2;
  Bench bench;
  for (size_t i = 0; i < items.size(); ++i) descend<0>(i, [&] { run(bench, items[i]); });
  std::fputs("the end\n", stderr);
  return all_data_were_right() ? 0 : 1;
} catch (...) {
  return std::fputs("an exception ended the habits\n", stderr), 2;
}
