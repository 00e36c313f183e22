#include "harness/results/causes/kinship.hpp"

#include <cmath>

namespace svmcheck::causes {
namespace {

double bits(std::size_t more, std::size_t fewer = 1) {
  return std::log2(static_cast<double>(more) / static_cast<double>(fewer));
}

// Near 1 only for a share that is.
double nearly_all(double share) { return share * share * share * share; }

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
    visit_shares(wide, &Cluster::weights, narrow, &Cluster::weights,
                 [&](std::uint32_t feature, double in_wide, double in_narrow) {
                   const double rarity = index.rarity(feature);
                   // A feature is typical of a group when nearly all of its seeds have it, and few passing cases.
                   const auto typical = [&](double share) { return nearly_all(share) * rarity * rarity; };
                   if (index.is_of_conduct(feature)) {
                     does_as_wide.add(typical(in_wide), in_narrow);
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

  Share does_as_wide;    // How much of what is typical of the wide group the narrow one does.
  Share does_as_narrow;  // And the reverse.
  Share known_names;     // Of the parts of the narrow group's names, those that the wide one has anywhere.
  double contrast = 0;
  std::size_t passing_alike = 0;
  std::size_t passing_with_conduct = 0;
};

// Of one part of each group: all that its cases do, or what they did just before they failed.
struct Match {
  Match(const Cluster& wide, Part of_wide, const Cluster& narrow, Part of_narrow, const FeatureIndex& index) {
    double in_both = 0, wide_square = 1e-9, narrow_square = 1e-9;
    const auto seeds = static_cast<double>(wide.seeds);
    visit_shares(wide, of_wide, narrow, of_narrow, [&](std::uint32_t feature, double in_wide, double in_narrow) {
      if (!index.is_of_conduct(feature)) return;
      const double weight = index.rarity_in_scenarios(feature) * index.rarity_in_scenarios(feature);
      does_as_wide.add(nearly_all(in_wide) * weight, in_narrow);
      typical_of_narrow += nearly_all(in_narrow) * weight;
      in_both += in_wide * in_narrow * weight;
      wide_square += in_wide * in_wide * weight;
      narrow_square += in_narrow * in_narrow * weight;
      const double rarity = index.rarity(feature);
      shared = std::max(shared, in_wide * in_narrow * rarity);
      missed = std::max(missed, nearly_all(in_wide) * (1 - in_narrow) * rarity);
      foreign = std::max(foreign, nearly_all(in_narrow) * (1 - std::min(1.0, in_wide * seeds)) * rarity);
    });
    cosine = in_both / std::sqrt(wide_square * narrow_square);
    // A few seeds have much in common by chance.
    missed *= seeds / (seeds + 2);
  }

  Share does_as_wide;
  double typical_of_narrow = 0;
  double cosine = 0;
  // The bits of the rarest feature that both have; that the narrow group lacks; and that no seed of the wide one has.
  double shared = 0;
  double missed = 0;
  double foreign = 0;
};

// Of their responses to some probes, where both were tried.
struct Agreement {
  template <class Predicate>
  Agreement(const Cluster& one, const Cluster& other, Predicate counts) {
    for (std::size_t i = 0; i < evidence::probe_count; ++i) {
      const Cluster::Tally own = one.tallies.at(i), theirs = other.tallies.at(i);
      if (!counts(static_cast<evidence::Probe>(i)) || own.tried == 0 || theirs.tried == 0) continue;
      const double own_share = own.mended / own.tried, their_share = theirs.mended / theirs.tried;
      tried = true;
      mend_both += std::min(own_share, their_share);
      mends_one = std::max(mends_one, (own_share - their_share) * (own_share - their_share));
    }
  }

  bool tried = false;
  double mend_both = 0;
  double mends_one = 0;
};

// By how much the cases of its scenarios outnumber it.
double rareness(const Cluster& group, const FeatureIndex& index) {
  std::size_t passing = 0;
  for (const std::uint32_t scenario : group.scenarios) passing += index.passing_with_both(scenario, scenario);
  return bits(passing + group.failures.size(), group.failures.size());
}

Terms terms_of(const Cluster& wide, const Cluster& narrow, const FeatureIndex& index) {
  using evidence::Probe;
  const Likeness like(wide, narrow, index);
  const Match whole(wide, &Cluster::weights, narrow, &Cluster::weights, index);
  const Match trails(wide, &Cluster::trail, narrow, &Cluster::trail, index);
  const Match own_trail(wide, &Cluster::weights, narrow, &Cluster::trail, index);
  // These two probes mend some cases of a fault and not others, far more often than the rest do.
  const Agreement finish(wide, narrow, [](Probe probe) { return probe == Probe::finish; });
  const Agreement twice(wide, narrow, [](Probe probe) { return probe == Probe::twice; });
  const Agreement probes(wide, narrow, [](Probe probe) { return probe != Probe::finish && probe != Probe::twice; });
  const auto when = [](bool holds) { return holds ? 1.0 : 0.0; };
  const auto same = [&](auto member) { return overlap(wide.*member, narrow.*member); };
  const auto both = [&](auto member, How how) {
    return (wide.*member).contains(how) && (narrow.*member).contains(how);
  };
  const std::size_t failing = wide.failures.size() + narrow.failures.size();
  const auto is_usual = [&](std::uint32_t feature) { return std::ranges::binary_search(wide.usual, feature); };
  return std::to_array<Term>({
      {"any two", 1},
      // Among few passing cases, any two failures look alike.
      {"few passing cases", std::max(0.0, bits(4096, index.passing_with({}) + 32))},
      {"wide is one seed", when(wide.seeds == 1)},
      {"wide is established", when(wide.established)},
      {"scenarios of the wide", bits(wide.scenarios.size())},
      {"narrow is established", when(narrow.established)},
      {"scenarios of the narrow", bits(narrow.scenarios.size())},
      {"cases of the narrow", bits(narrow.failures.size())},
      {"narrow fails rarely", rareness(narrow, index)},
      {"narrow does much", bits(narrow.usual.size() + 8, 32)},

      {"does as the wide", like.does_as_wide.value()},
      {"does as the narrow", like.does_as_narrow.value()},
      {"cosine", whole.cosine},
      {"rarest shared", whole.shared},
      {"rarest missed", whole.missed},
      {"rarest foreign", whole.foreign},
      {"known names", like.known_names.value()},
      {"contrast", like.contrast},
      // These two are of the cases that do as both do.
      {"share that fails", static_cast<double>(failing) / static_cast<double>(failing + like.passing_with_conduct + 2)},
      {"more passing alike", bits(like.passing_alike + 4, wide.passing_alike + 4)},
      {"same scenario", when(same(&Cluster::scenarios))},
      {"same suite", when(same(&Cluster::suites))},
      {"no kind in common", when(!wide.kinds.empty() && !narrow.kinds.empty() && !same(&Cluster::kinds))},

      {"both have trails", when(wide.has_trail && narrow.has_trail)},
      {"trail does as the wide", own_trail.does_as_wide.value()},
      {"trail does as the wide's", trails.does_as_wide.value()},
      {"cosine of trails", trails.cosine},
      {"rarest shared on trails", trails.shared},
      {"rarest missed on trails", trails.missed},
      {"narrow has an odd trail", std::log2(1 + trails.typical_of_narrow) - 7},

      {"both were probed", when(probes.tried)},
      {"probes mend both", probes.mend_both},
      {"a probe mends one", probes.mends_one},
      {"clFinish mends both", finish.mend_both},
      {"clFinish mends one", finish.mends_one},
      {"repeating mends both", twice.mend_both},
      {"repeating mends one", twice.mends_one},

      // A command is often blamed only for being the last to write.
      {"same call", when(same(&Cluster::calls))},
      {"same call, no command", when(same(&Cluster::other_calls))},
      {"same action", when(same(&Cluster::actions))},
      {"blames what is usual", when(std::ranges::any_of(narrow.blamed, is_usual))},

      {"same harm", when(same(&Cluster::harms))},
      {"same symptom", when(same(&Cluster::hows))},
      {"both wrong data", when(both(&Cluster::hows, How::wrong_data))},
      {"both wrong data or order", when(both(&Cluster::harms, How::wrong_data))},
      {"crash beside wrong data", when((wide.harms.contains(How::crash) && narrow.hows.contains(How::wrong_data)) ||
                                       (narrow.harms.contains(How::crash) && wide.hows.contains(How::wrong_data)))},
      {"same wording", when(same(&Cluster::wordings))},
      {"same state of bytes", when(same(&Cluster::states))},
      {"other refusal", when((!wide.codes.empty() || !narrow.codes.empty()) && !same(&Cluster::codes))},
      {"established apart",
       when(wide.established && narrow.established && !same(&Cluster::actions) && !same(&Cluster::other_calls))},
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

double kinship(const Terms& terms, const Scale& scale) {
  std::array<double, 1 + pattern_count> sums{};
  for (std::size_t i = 0; i < term_count; ++i) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += terms[i].value * scale.of_terms[i][k];
  }
  for (std::size_t k = 0; k < pattern_count; ++k) sums[0] += scale.of_patterns[k] * std::tanh(sums[1 + k]);
  return sums[0];
}

}  // namespace svmcheck::causes
