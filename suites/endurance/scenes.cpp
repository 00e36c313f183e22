#include "suites/endurance/scenes.hpp"

#include <algorithm>

#include "suites/endurance/player.hpp"
#include "suites/residency/bystanders.hpp"

namespace svmcheck::endurance {
namespace {

using enum Act;

// A scene takes its acts from one theme, and a few from the others. An act is listed as often as it is to be drawn.
const std::vector<std::vector<Act>> themes{
    {write, write, write, fill, fill, copy, copy, write_rectangle, copy_rectangle, read, read_rectangle, launch},
    {host_write, host_write, host_read, host_read, open_map, open_map, open_map, close_maps, launch, launch, write,
     fill},
    {launch, launch, launch, launch_listed, launch_listed, read_by_kernel, renew_kernel, renew_kernel, renew_name},
    {launch, launch, launch_listed, renew_memory, renew_memory, renew_name, copy, copy, write, host_write},
    {launch, launch_listed, migrate, migrate, discard, discard, write, fill, host_write, copy},
    {launch, launch, write, fill, copy, copy, read, mark, wait, migrate, open_map, renew_memory, renew_queue}};
constexpr std::array looks{read,           read,           host_read,    host_read,
                           read_by_kernel, read_by_kernel, read_by_list, read_by_copy};

// A fault most often needs two or three odd things, and all else plain. So each of these is at 0 in most scenes.
constexpr std::array<std::pair<Dimension, std::size_t>, 8> percent_in_play{{{Dimension::data, 45},
                                                                            {Dimension::blocking, 35},
                                                                            {Dimension::event, 50},
                                                                            {Dimension::join, 35},
                                                                            {Dimension::held, 12},
                                                                            {Dimension::kernel, 40},
                                                                            {Dimension::setting, 45},
                                                                            {Dimension::thread, 4}}};
constexpr std::size_t rounds = 5;
constexpr std::size_t most_in_a_burst = 2_MiB;

// Much happens to memory that the program has no other use for.
void play_interlude(Case& test, const Setting& setting, std::size_t number) {
  const Kind& kind = test.kind().has(trait::buffer_calls) ? kind_named("buffer") : test.kind();
  if (setting.has(feature::other_context)) return use_another_context(test);
  if (!setting.has(feature::pressure)) return churn(test, kind, 70, 256, 70);
  churn(test, kind, 2, within_share(test, 33_MiB, 64), 2);
  if (number % 3 == 0) churn(test, kind, 1, within_share(test, 130_MiB, 16), 1);
}

class Scene {
 public:
  Scene(Case& test, Player& player, const Setting& setting, std::size_t number)
      : test_(test), player_(player), setting_(setting), number_(number), lots_(test.random().next()) {
    theme_ = std::min(lots_.below(themes.size() + 1), themes.size() - 1);
    for (std::size_t i = 0; i < dimensions; ++i) {
      const auto dimension = static_cast<Dimension>(i);
      palette_.at(i).resize(dimension == Dimension::act ? 2 + lots_.below(4) : lots_.among({1, 2, 2, 3, 5}));
      for (std::uint32_t& each : palette_.at(i)) each = any_number(dimension);
    }
    const bool about_order = theme_ + 1 == themes.size();
    for (const auto& [dimension, percent] : percent_in_play) {
      const bool of_order =
          dimension == Dimension::held || dimension == Dimension::event || dimension == Dimension::join;
      if (lots_.below(100) >= (about_order && of_order ? 75 : percent)) choices(dimension) = {0};
    }
    choices(Dimension::queue).resize(about_order ? 5 : lots_.among({1, 1, 1, 2, 3}));
    for (std::uint32_t& each : choices(Dimension::queue)) each = lots_.next();
    cast();
  }

  void play() {
    std::vector<Step> motif(lots_.among({2, 3, 3, 4, 4, 5}));
    for (std::size_t i = 0; i < motif.size(); ++i)
      motif[i] = i > 0 ? sequel(motif[lots_.one_in(3) ? 0 : i - 1]) : draw();
    look_ = draw_look();
    if (lots_.one_in(3)) survey(motif);
    std::vector<Step> earlier = motif;
    const std::size_t climax = 1 + lots_.below(rounds - 1);
    for (std::size_t round = 0; round < rounds; ++round) {
      if (setting_.has(feature::turnover)) {
        play_and_part(motif);
      } else {
        round == climax ? play_climax(motif) : play_round(motif);
      }
      if (round + 1 < rounds ? !lots_.one_in(8) : !lots_.one_in(3)) survey(motif);
      // There and back, or on.
      if (lots_.one_in(5)) {
        std::swap(motif, earlier);
      } else {
        earlier = motif;
        change(motif);
      }
    }
    player_.conclude(look_);
  }

 private:
  std::vector<std::uint32_t>& choices(Dimension dimension) { return palette_.at(static_cast<std::size_t>(dimension)); }

  // The memories take turns, so each is left alone for long, in whatever state its last scene left it.
  void cast() {
    const std::uint32_t first = 2 * number_, second = first + 1, any = lots_.below(Stock::slots);
    choices(Dimension::memory) = {first};
    choices(Dimension::other_memory) = {second};
    for (const std::uint32_t more : {second, first, any}) {
      if (lots_.one_in(2)) choices(Dimension::memory).push_back(more);
      if (lots_.one_in(2)) choices(Dimension::other_memory).push_back(more);
    }
    if (lots_.one_in(2)) choices(Dimension::other_name) = choices(Dimension::name);
  }

  std::uint32_t any_number(Dimension dimension) {
    if (dimension != Dimension::act) return lots_.next();
    return static_cast<std::uint32_t>(lots_.among(lots_.one_in(4) ? lots_.among(themes) : themes[theme_]));
  }

  Step draw() {
    Step step;
    for (std::size_t i = 0; i < dimensions; ++i) step.numbers.at(i) = lots_.among(palette_.at(i));
    return step;
  }

  Step draw_look() {
    Step look = draw();
    look[Dimension::act] = static_cast<std::uint32_t>(lots_.among(looks));
    look[Dimension::held] = 0;
    if (lots_.one_in(3)) look[Dimension::name] = 0;
    return look;
  }

  Dimension some_dimension() {
    using enum Dimension;
    return lots_.one_in(3) ? static_cast<Dimension>(lots_.below(dimensions))
                           : lots_.among({act, act, memory, name, name, extent, position, position, shape, kernel});
  }

  Step varied(Step step) {
    const Dimension dimension = some_dimension();
    const std::uint32_t known = lots_.among(choices(dimension));
    step[dimension] = known != step[dimension] && !lots_.one_in(3) ? known : any_number(dimension);
    return step;
  }

  // Most often another act on what the step has written or read.
  Step sequel(Step step) {
    const std::size_t choice = lots_.below(8);
    if (choice == 0) return draw();
    if (choice == 1) return varied(step);
    const Step other = draw();
    step[Dimension::act] = other.act() != step.act() ? other[Dimension::act] : any_number(Dimension::act);
    for (const Dimension manner : {Dimension::queue, Dimension::blocking, Dimension::held, Dimension::shape})
      step[manner] = other[manner];
    if (lots_.one_in(4)) {
      std::swap(step[Dimension::memory], step[Dimension::other_memory]);
      std::swap(step[Dimension::name], step[Dimension::other_name]);
      std::swap(step[Dimension::position], step[Dimension::other_position]);
    }
    return lots_.one_in(2) ? varied(step) : step;
  }

  void change(std::vector<Step>& motif) {
    const std::size_t choice = lots_.below(9);
    const auto place = motif.begin() + static_cast<std::ptrdiff_t>(lots_.below(motif.size()));
    if (choice < 3) *place = varied(*place);
    if (choice == 3) std::swap(*place, lots_.among(motif));
    if (choice == 4 && motif.size() > 1) motif.erase(place);
    if (choice == 5) motif.insert(place + 1, sequel(*place));
    if (choice == 6 || choice == 7) *place = sequel(*place);
    if (lots_.one_in(4)) look_ = draw_look();
  }

  void play_round(std::span<const Step> steps) {
    for (const Step& step : steps) player_.play(step);
  }

  // What a step has just used is retained, released or freed, at times in mid-round.
  void play_and_part(std::span<const Step> motif) {
    const std::size_t count = lots_.one_in(2) ? motif.size() : 1 + lots_.below(motif.size());
    play_round(motif.first(count));
    for (std::size_t i = lots_.among({1, 1, 2, 3}); i > 0; --i) {
      Step parting = motif[count - lots_.size_up_to(count)];
      if (lots_.one_in(3)) {
        parting[Dimension::memory] = parting[Dimension::other_memory];
        parting[Dimension::name] = parting[Dimension::other_name];
      }
      parting[Dimension::act] = static_cast<std::uint32_t>(
          lots_.among({dismantle, dismantle, dismantle, retain, retain, renew_name, renew_kernel, renew_queue}));
      for (const Dimension dimension : {Dimension::shape, Dimension::position, Dimension::host})
        parting[dimension] = lots_.next();
      player_.play(parting);
    }
    play_round(motif.subspan(count));
  }

  // A round with an interlude in it, or with some of its steps many times over.
  void play_climax(std::span<const Step> motif) {
    const std::size_t start = lots_.below(motif.size());
    const std::size_t count = lots_.one_in(4) ? 1 + lots_.below(motif.size() - start) : 1;
    play_round(motif.first(start));
    if (const std::size_t period = setting_.has(feature::pressure) ? 4 : 13; number_ % period == 0) {
      player_.let_go();
      play_interlude(test_, setting_, number_ / period);
      return play_round(motif.subspan(start));
    }
    burst({motif.begin() + start, motif.begin() + start + count});
    play_round(motif.subspan(start + count));
  }

  // Just past a power of two. Most often each time has a share of the memory to itself, so that none hides another's
  // loss. One dimension may take a new number each time.
  void burst(std::vector<Step> steps) {
    using enum Dimension;
    std::size_t length =
        lots_.one_in(2) ? 2 + lots_.below(2) : lots_.among({5, 5, 9, 9, 9, 17, 17, 17, 33, 33, 65, 129});
    if (lots_.one_in(100)) length = lots_.among({257, 257, 257, 1025});
    for (const Step& step : steps) {
      // In an out-of-order queue, each barrier costs some drivers as much as all that is pending.
      const bool waits = step.act() >= wait || step.act() == host_write || step[blocking] != 0 || step[thread] != 0;
      const bool costly = (waits && step.act() != read) || setting_.has(feature::out_of_order);
      length = std::min({length, costly ? 17 : 1025 / steps.size(), 3 + most_in_a_burst / player_.size_of(step)});
    }
    length += length > 3 ? lots_.below(3) : 0;
    const Dimension drifting =
        lots_.among({position, extent, name, name, memory, data, shape, queue, count, count, count});
    const bool shared_out = drifting != position && drifting != extent && !lots_.one_in(4);
    const bool descending = lots_.one_in(4), gaps = lots_.one_in(2);
    for (std::size_t i = 0; i < length; ++i) {
      for (Step& step : steps) {
        if (shared_out) step.share = {descending ? length - 1 - i : i, length, gaps};
        player_.play(step);
        if (drifting != count) step[drifting] = drifting == name ? first_tile + i % tiles : lots_.next();
      }
    }
  }

  // The memory of the latest step comes first, while its commands may be pending. Looks at parts may go ahead.
  void survey(const std::vector<Step>& motif) {
    std::vector<std::uint32_t> seen;
    Step look = look_;
    for (auto step = motif.rbegin(); step != motif.rend(); ++step) {
      look[Dimension::memory] = (*step)[Dimension::memory] % Stock::slots;
      if (std::ranges::count(seen, look[Dimension::memory]) > 0) continue;
      seen.push_back(look[Dimension::memory]);
      look.surveys = false;
      for (std::size_t i = lots_.among({0, 0, 0, 0, 0, 1, 2}); i > 0; --i) {
        player_.play(look);
        look[Dimension::position] = lots_.next();
      }
      look.surveys = true;
      player_.play(look);
    }
    if (lots_.one_in(2)) player_.conclude(look);
  }

  Case& test_;
  Player& player_;
  const Setting& setting_;
  std::size_t number_;
  Lots lots_;
  std::size_t theme_ = 0;
  std::array<std::vector<std::uint32_t>, dimensions> palette_;
  Step look_;
};

}  // namespace

void play_program(Case& test, const Setting& setting) {
  need(test.device().version >= 120, "the programs need OpenCL 1.2");
  need(test.device().images || !setting.has(feature::images), "the device has no images");
  Player player(test, setting);
  for (std::size_t number = 1; number <= setting.scenes; ++number) Scene(test, player, setting, number).play();
  Step look{.surveys = true};
  look[Dimension::act] = static_cast<std::uint32_t>(read);
  for (; look[Dimension::memory] < Stock::slots; ++look[Dimension::memory]) player.play(look);
  player.close(look);
}

}  // namespace svmcheck::endurance
