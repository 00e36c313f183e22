// Long programs that are drawn by lot in every dimension at once. The other suites enumerate the paths into a
// mechanism that someone has thought of; these are for the rest.
#include "suites/endurance/scenes.hpp"
#include "suites/lifetime/growth.hpp"

namespace svmcheck::endurance {
namespace {

const Rule outlasts_any_history{
    "endurance.one_by_one", FaultClass::data, section::memory_order, "1.2",
    "However long a legal program runs and whatever it repeats, its commands have the effect of running one by one, in "
    "an order that its queues, events and waits allow."};

const Kinds main_kinds = any::plain_buffer | any::host_ptr_buffer | any::coarse_svm;
const Kinds all_storage =
    main_kinds | any::pinned_buffer | any::fine_svm | any::host_usm | any::device_usm | any::shared_usm;

// Plays many hundreds of random commands on twelve memories and six queues, and checks the bytes every few steps.
SCENARIO(endurance, plain, outlasts_any_history,
         over(main_kinds)
             .with(Parameters<Setting>{{"small", {1_KiB, 40}, all_storage},
                                       {"pages", {paged(20_KiB), 40, feature::pressure}},
                                       {"past_64kib", {160_KiB, 20}},
                                       {"out_of_order",
                                        {4_KiB, 30, feature::out_of_order | feature::hazards},
                                        any::plain_buffer | any::coarse_svm},
                                       {"other_context", {4_KiB, 30, feature::other_context}, any::coarse_svm}})
             .marked(&Cases::lengthy)
             .damaging_if_failed()) {
  play_program(*this, parameter());
}

// Plays a long random program that reaches its memories through sub-buffers, inner addresses, images or buffers too.
SCENARIO(endurance, aliased, outlasts_any_history,
         over(main_kinds)
             .with(Parameters<Setting>{
                 {"small", {2_KiB, 40, feature::views}},
                 {"pages", {paged(20_KiB), 40, feature::views | feature::pressure}, main_kinds | any::device_usm},
                 {"images",
                  {10_KiB, 40, feature::views | feature::images | feature::hazards},
                  any::plain_buffer | any::host_ptr_buffer},
                 {"mixed",
                  {8_KiB, 40, feature::views | feature::mixed | feature::hazards},
                  any::coarse_svm | any::device_usm}})
             .marked(&Cases::lengthy)
             .damaging_if_failed()) {
  play_program(*this, parameter());
}

// Plays a long random program whose memories, views, kernels and queues are released every few commands, in any order.
SCENARIO(endurance, turnover, outlasts_any_history,
         over(main_kinds)
             .with(Parameters<Setting>{
                 {"small", {2_KiB, 30, feature::turnover | feature::views}, main_kinds | any::shared_usm},
                 {"images", {4_KiB, 30, feature::turnover | feature::views | feature::images}, any::plain_buffer},
                 {"mixed",
                  {4_KiB, 30, feature::turnover | feature::views | feature::mixed},
                  any::coarse_svm | any::device_usm}})
             .marked(&Cases::lengthy)
             .damaging_if_failed()) {
  play_program(*this, parameter());
}

// Short random programs that release and free much leave no memory and no reference to the context behind (leak).
SCENARIO(endurance, leaks, outlasts_any_history,
         over(any::plain_buffer | any::coarse_svm | any::device_usm).marked(&Cases::lengthy).damaging_if_failed()) {
  const unsigned mixed = kind().has(trait::pointers) ? feature::mixed : 0;
  const Setting setting{4_KiB, 6, feature::turnover | feature::views | mixed, 128_KiB};
  std::vector gauges{resident_memory(setting.ballast * 3 / 4)};
  // Drivers are known to keep the context after some commands on SVM, which `lifetime` shows.
  if (!kind().has(trait::svm_calls)) gauges.push_back(context_references(context().get()));
  for (int program = 1; program <= 4 && !HasFailure(); ++program) {
    const Random lots(random().next());
    expect_no_growth(gauges, [&] {
      random() = lots;
      play_program(*this, setting);
      history() = fmt::format("Program {} of the case was played again and again.", program);
    });
  }
}

}  // namespace
}  // namespace svmcheck::endurance
