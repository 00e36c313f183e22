#include "harness/results/causes/kinship.hpp"

#include <cmath>

namespace svmcheck::causes {
namespace {

double bits(std::size_t more, std::size_t fewer = 1) {
  return std::log2(static_cast<double>(more) / static_cast<double>(fewer));
}

// A weighted mean of shares.
struct Share {
  void add(double weight, double share) {
    whole += weight;
    part += weight * share;
  }
  double value() const { return whole > 0 ? part / whole : 0; }

  double whole = 0;
  double part = 0;
};

// Of a wide group, with more seeds, and a narrow one.
struct Likeness {
  Likeness(const Cluster& wide, const Cluster& narrow, const FeatureIndex& index) {
    visit_shares(wide, narrow, [&](std::uint32_t feature, double in_wide, double in_narrow) {
      const double rarity = index.rarity(feature);
      // A feature is typical of a group when nearly all of its seeds have it, and few passing cases.
      const auto typical = [&](double share) { return share * share * share * share * rarity * rarity; };
      if (index.is_of_conduct(feature)) {
        does_as_wide.add(typical(in_wide), in_narrow);
        long_programs_do_as_wide.add(typical(in_wide), index.share_of_long_programs(feature));
        does_as_narrow.add(typical(in_narrow), in_wide);
      }
      if (FeatureIndex::is_of_name(feature))
        known_names.add(in_narrow * rarity, std::min(1.0, in_wide * static_cast<double>(wide.seeds)));
    });
    Features shared = shared_by(wide.usual, narrow.usual);
    for (std::size_t i = 0; i < narrow.usual.size(); ++i) {
      if (std::ranges::binary_search(shared, narrow.usual[i])) contrast = std::max(contrast, narrow.contrasts[i]);
    }
    passing_alike = index.narrowed_by(shared);
    std::erase_if(shared, [&](std::uint32_t feature) { return !index.is_of_conduct(feature); });
    passing_with_conduct = index.narrowed_by(shared);
  }

  Share does_as_wide;              // How much of what is typical of the wide group the narrow one does.
  Share does_as_narrow;            // And the reverse.
  Share long_programs_do_as_wide;  // Those that pass.
  Share known_names;               // Of the parts of the narrow group's names, those that the wide one has anywhere.
  double contrast = 0;
  std::size_t passing_alike = 0;
  std::size_t passing_with_conduct = 0;
};

// By how much the passing cases that are like it outnumber it. A fault that needs a history fails few of its like.
double rareness(const Cluster& group) {
  return bits(group.passing_alike + group.failures.size(), group.failures.size());
}

Terms terms_of(const Cluster& wide, const Cluster& narrow, const FeatureIndex& index) {
  const Likeness like(wide, narrow, index);
  const auto when = [](bool holds) { return holds ? 1.0 : 0.0; };
  const auto same = [&](auto member) { return overlap(wide.*member, narrow.*member); };
  const auto both = [&](auto member, How how) {
    return (wide.*member).contains(how) && (narrow.*member).contains(how);
  };
  const std::size_t passing = index.passing_with({});
  const std::size_t failing = wide.failures.size() + narrow.failures.size();
  const auto is_usual = [&](std::uint32_t feature) { return std::ranges::binary_search(wide.usual, feature); };
  return std::to_array<Term>({
      {"any two", 1},
      // Among few passing cases, any two failures look alike.
      {"few passing cases", std::max(0.0, bits(4096, passing + 32))},
      {"cases of the wide", bits(wide.failures.size())},

      {"does as the wide", like.does_as_wide.value()},
      {"does as the narrow", like.does_as_narrow.value()},
      {"known names", like.known_names.value()},
      {"contrast", like.contrast},
      // These three are of the cases that do as both do.
      {"share that fails", static_cast<double>(failing) / static_cast<double>(failing + like.passing_with_conduct + 2)},
      {"rare conduct", bits(passing + 1, like.passing_with_conduct + 4)},
      {"more passing alike", bits(like.passing_alike + 4, wide.passing_alike + 4)},
      // Neighbours have much in common whatever their faults, which these two make up for.
      {"same scenario", when(same(&Cluster::scenarios))},
      {"same suite", when(same(&Cluster::suites))},
      {"no kind in common", when(!wide.kinds.empty() && !narrow.kinds.empty() && !same(&Cluster::kinds))},

      // A command is often blamed only for being the last to write.
      {"same call", when(same(&Cluster::calls))},
      {"same call, no command", when(same(&Cluster::other_calls))},
      {"blames what is usual", when(std::ranges::any_of(narrow.blamed, is_usual))},

      {"same harm", when(same(&Cluster::harms))},
      {"both wrong data or order", when(both(&Cluster::harms, How::wrong_data))},
      {"same wording", when(same(&Cluster::wordings))},
      {"same state of bytes", when(same(&Cluster::states))},
      {"other refusal", when((!wide.codes.empty() || !narrow.codes.empty()) && !same(&Cluster::codes))},
      {"established apart",
       when(wide.established && narrow.established && !same(&Cluster::actions) && !same(&Cluster::other_calls))},

      {"same symptom", when(same(&Cluster::hows))},
      {"both wrong data", when(both(&Cluster::hows, How::wrong_data))},
      {"crash beside wrong data", when((wide.harms.contains(How::crash) && narrow.hows.contains(How::wrong_data)) ||
                                       (narrow.harms.contains(How::crash) && wide.hows.contains(How::wrong_data)))},
      {"wide is established", when(wide.established)},
      {"scenarios of the wide", bits(wide.scenarios.size())},
      {"scenarios of the narrow", bits(narrow.scenarios.size())},
      {"wide fails rarely", rareness(wide)},
      {"narrow fails rarely", rareness(narrow)},
      {"wide does much", bits(wide.usual.size() + 8, 32)},
      {"narrow does much", bits(narrow.usual.size() + 8, 32)},
      {"long programs do as the wide", like.long_programs_do_as_wide.value()},
  });
}

}  // namespace

Terms terms_of_groups(const Cluster& one, const Cluster& other, const FeatureIndex& index) {
  const bool is_wider = std::pair(one.seeds, one.failures.size()) >= std::pair(other.seeds, other.failures.size());
  return terms_of(is_wider ? one : other, is_wider ? other : one, index);
}

std::optional<Terms> terms_of_long_program(const Cluster& cause, const Cluster& program, const FeatureIndex& index) {
  // Its likeness to any cause is great, so its symptom must fit too. Wrong data may end in a crash.
  const bool fits = !program.codes.empty()
                        ? overlap(program.codes, cause.codes)
                        : overlap(program.harms, cause.harms) ||
                              (program.harms.contains(How::crash) && cause.harms.contains(How::wrong_data));
  return fits ? std::optional(terms_of(cause, program, index)) : std::nullopt;
}

double kinship(const Terms& terms, const Points& points, double Worth::*worth) {
  double sum = 0;
  for (std::size_t i = 0; i < term_count; ++i) sum += terms[i].value * points[i].*worth;
  return sum;
}

}  // namespace svmcheck::causes
