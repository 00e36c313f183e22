#include "harness/results/causes/titles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "harness/results/causes/invalid_calls.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::causes {
namespace {

using evidence::Manner;
using evidence::Setting;

enum class Place { before, part, object, after };

struct Phrase {
  std::uint32_t feature = 0;
  Place place = Place::after;
  std::string_view text;
};

// Where two tell as much, the earlier is taken.
std::vector<Phrase> phrases_for(std::optional<std::size_t> command, How how) {
  std::vector<Phrase> phrases;
  const auto manner = [&](Manner which, Place place, std::string_view text) {
    if (command) phrases.push_back({feature_of(*command, which), place, text});
  };
  const auto setting = [&](Setting which, std::string_view text, bool is_object = false) {
    phrases.push_back({feature_of(which), is_object ? Place::object : Place::after, text});
  };
  const evidence::Command words = command ? evidence::commands.at(*command) : evidence::Command{};
  const bool of_image = words.object == "an image" || words.object == "a memory object";
  manner(Manner::empty, Place::after, "with size 0");
  manner(Manner::discards, Place::before, "invalidating");
  manner(Manner::large, Place::before, "large");
  manner(Manner::odd, Place::before, "unaligned");
  if (!words.object.empty()) {
    manner(Manner::sub_buffer, Place::object, "a sub-buffer");
    manner(Manner::part, Place::part, "part of ");
  }
  if (words.object == "a buffer") manner(Manner::host_ptr, Place::object, "a USE_HOST_PTR buffer");
  if (words.family == "copy" && words.object.empty()) manner(Manner::host_ptr, Place::after, "with system memory");
  manner(Manner::out_of_order, Place::after, "in an out-of-order queue");
  // The others are how an early return is tested.
  if (how == How::early_return) return phrases;
  if (words.family == "map") manner(Manner::writes, Place::after, "for writing");
  if (how == How::wrong_order) manner(Manner::waits, Place::after, "with a wait list");
  if (how == How::wrong_order) manner(Manner::several_waits, Place::after, "with a wait list of several events");
  manner(Manner::pinned, Place::after, "whose host end is SVM or a mapped region");
  if (how != How::wrong_order) manner(Manner::held, Place::after, "behind a user event");
  setting(Setting::two_devices, "in a context of two devices");
  setting(Setting::later_context, "in a second context");
  setting(Setting::null_argument, "with a NULL argument");
  setting(Setting::threads, "among several threads");
  setting(Setting::clone, "with a cloned kernel");
  setting(Setting::usm_list, "with a list of USM pointers");
  setting(Setting::svm_list, "with a list of SVM pointers");
  setting(Setting::long_list, "with a long list of pointers");
  setting(Setting::interior_argument, "with an argument inside an allocation");
  setting(Setting::image_over_buffer, of_image ? "an image over a buffer" : "with an image over a buffer", of_image);
  setting(Setting::padded_image, of_image ? "a padded image" : "with a padded image", of_image);
  setting(Setting::image_array, of_image ? "an image array" : "with an image array", of_image);
  setting(Setting::buffer_over_svm, "with a buffer over SVM");
  setting(Setting::unaligned_host_ptr, "with an unaligned host pointer");
  setting(Setting::svm_atomics, "with SVM atomics");
  if (words.object.empty()) setting(Setting::sub_buffer, "with a sub-buffer");
  return phrases;
}

// Of what all the failures share, the few things that set them apart from most passing cases with that command.
std::vector<Phrase> telling_phrases(std::optional<std::size_t> command, How how, const Features& common,
                                    const FeatureIndex& index) {
  constexpr std::size_t most = 2;
  std::vector<Phrase> phrases = phrases_for(command, how);
  std::erase_if(phrases, [&](const Phrase& each) { return !std::ranges::binary_search(common, each.feature); });
  Features so_far;
  if (command) so_far.push_back(feature_of(*command, Manner::made));
  const auto left_by = [&](const Phrase& phrase) {
    Features with = so_far;
    with.push_back(phrase.feature);
    return index.passing_with(with);
  };
  std::vector<Phrase> chosen;
  while (chosen.size() < most && !phrases.empty()) {
    const Phrase best = *std::ranges::min_element(phrases, {}, left_by);
    if (4 * left_by(best) >= (chosen.empty() ? 3 : 2) * index.passing_with(so_far)) break;
    chosen.push_back(best);
    so_far.push_back(best.feature);
    std::erase_if(phrases, [&](const Phrase& each) {
      return each.feature == best.feature || (each.place == Place::object && best.place == Place::object) ||
             (each.text.starts_with("with ") && best.text.starts_with("with "));
    });
  }
  return chosen;
}

// Wrong data is blamed on the last command that wrote it, which is seldom the faulty one when many scenarios fail.
// This gives the command of most failures that the fewest passing cases make in the same manner, if that is rare.
std::optional<std::size_t> suspect_among(std::optional<std::size_t> blamed, const Features& common,
                                         const FeatureIndex& index) {
  constexpr std::size_t for_other_command = 3;
  std::optional<std::size_t> suspect;
  std::size_t least = index.passing_with({}) / 2;
  const auto shared = [&](std::uint32_t feature) { return std::ranges::binary_search(common, feature); };
  // Another command must tell more than any setting does.
  for (std::uint32_t setting = 0; setting < evidence::basic_settings; ++setting) {
    if (shared(setting)) least = std::min(least, for_other_command * index.passing_with({setting}));
  }
  for (std::size_t command = 0; command < evidence::commands.size(); ++command) {
    for (unsigned manner = 0; manner < evidence::basic_manners; ++manner) {
      const std::uint32_t feature = feature_of(command, static_cast<Manner>(manner));
      const std::size_t weight =
          shared(feature) ? (index.passing_with({feature}) + 1) * (command == blamed ? 1 : for_other_command) : least;
      if (weight < least) suspect = command;
      least = std::min(least, weight);
    }
  }
  return suspect || !blamed || !shared(feature_of(*blamed, Manner::made)) ? suspect : blamed;
}

std::string subject_of(const Symptom& symptom, std::optional<std::size_t> command, const std::vector<Phrase>& phrases) {
  std::string before = symptom.how == How::early_return ? "blocking " : "";
  std::string_view part;
  std::string_view object = command ? evidence::commands.at(*command).object : "";
  std::string after;
  for (const Phrase& phrase : phrases) {
    if (phrase.place == Place::before) before += fmt::format("{} ", phrase.text);
    if (phrase.place == Place::part) part = phrase.text;
    if (phrase.place == Place::object) object = phrase.text;
    if (phrase.place == Place::after) after += fmt::format(" {}", phrase.text);
  }
  if (!command) return (symptom.call.empty() ? "A program" : symptom.call) + after;
  before += evidence::commands.at(*command).action;
  const bool vowel = std::string_view("aeiouS").find(before.front()) != std::string_view::npos;
  return fmt::format("{} {}{}{}{}{}", vowel ? "An" : "A", before, object.empty() ? "" : " ", part, object, after);
}

std::string predicate_of(const Failures& failures) {
  const Symptom& symptom = failures.front().symptom;
  std::set<std::string> details;
  for (const Failure& failure : failures) {
    if (failure.symptom.how == symptom.how && !failure.symptom.detail.empty()) details.insert(failure.symptom.detail);
  }
  const std::string listed = in_prose({details.begin(), details.end()}, 3);
  switch (symptom.how) {
    case How::crash:
      return "crashes";
    case How::hang:
      return "hangs";
    case How::wrong_data:
      return "leads to wrong data";
    case How::early_return:
      return evidence::command_index(symptom.call) ? "returns before it has run" : "returns too early";
    case How::wrong_order:
      return evidence::command_index(symptom.call) ? "does not keep its turn" : "acts at the wrong time";
    case How::refused:
      return listed.empty() ? "is refused" : "is refused with " + listed;
    case How::wrong_answer:
      return listed.empty() ? "gives a wrong answer" : "gives a wrong " + listed;
    default:
      return "gives a wrong code";
  }
}

}  // namespace

std::string in_prose(const std::vector<std::string>& items, std::size_t most, std::string_view last) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  const std::span listed(items.data(), std::min(most, items.size() - 1));
  const std::size_t rest = items.size() - listed.size();
  return fmt::format("{} {} {}", fmt::join(listed, ", "), last,
                     rest == 1 ? items.back() : fmt::format("{} more", rest));
}

std::string as_words(std::string_view name) { return fmt::format("{}", fmt::join(words_of(name, "._"), " ")); }

std::string title_of_valid_program(Failures failures, const FeatureIndex& index) {
  if (!is_long_program(*failures.front().result))
    std::erase_if(failures, [](const Failure& each) { return is_long_program(*each.result); });
  const Failure& first = failures.front();
  const std::string_view name = first.result->name;
  if (process::is_case(name))
    return fmt::format("The driver {} at a process's {}", predicate_of(failures),
                       as_words(name.substr(name.find('.'))));
  const std::string_view scenario = scenario_of(name);
  const bool one_scenario =
      std::ranges::all_of(failures, [&](const Failure& each) { return scenario_of(each.result->name) == scenario; });
  Symptom symptom = first.symptom;
  std::optional<std::size_t> command = evidence::command_index(symptom.call);
  Features common = index.common_to(failures);
  Failures alike = failures;
  std::erase_if(alike, [&](const Failure& each) { return each.symptom.call != symptom.call; });
  if (symptom.how == How::wrong_data && !one_scenario && !first.result->evidence.empty()) {
    common = usual_in(failures);
    command = suspect_among(command, common, index);
    if (alike.size() < failures.size() || evidence::command_index(symptom.call)) symptom.call.clear();
  } else {
    // The settings of all, and the manners of those that blame this command.
    const Features of_all = std::exchange(common, index.common_to(alike));
    std::erase_if(common, [&](std::uint32_t feature) {
      return feature < evidence::setting_count && !std::ranges::binary_search(of_all, feature);
    });
  }
  const std::vector<Phrase> phrases = telling_phrases(command, symptom.how, common, index);
  std::string title = subject_of(symptom, command, phrases) + " " + predicate_of(failures);
  if (symptom.how == How::wrong_data && !command && symptom.call.empty())
    title = "Data go wrong in a" + subject_of(symptom, command, phrases).substr(1);
  // One scenario's name says more than its few cases can show.
  if (one_scenario && symptom.how != How::wrong_answer && symptom.how != How::early_return)
    return fmt::format("{} ({})", title, scenario);
  const std::string& kind = first.result->kind;
  const bool one_kind = std::ranges::all_of(failures, [&](const Failure& each) { return each.result->kind == kind; });
  if (one_scenario || !phrases.empty()) return title;
  if (one_kind && !kind.empty()) return fmt::format("{}, on {} memory", title, kind);
  return command || !symptom.call.empty() ? title : fmt::format("{}, as in {}", title, scenario);
}

std::string title_of_invalid_calls(const Failures& failures) {
  const Symptom& symptom = failures.front().symptom;
  if (process::is_case(failures.front().result->name))
    return fmt::format("The driver {} at a process's end, after invalid calls", predicate_of(failures));
  std::set<std::string> calls;
  std::set<std::string> mistakes;
  for (const Failure& failure : failures) {
    calls.insert(failure.symptom.call.empty() ? "a call" : failure.symptom.call);
    mistakes.insert(as_words(mistake_in(*failure.result)));
  }
  const std::string listed = in_prose({mistakes.begin(), mistakes.end()}, 4, "or");
  if (symptom.how == How::wrong_data) return "Data are wrong after invalid input: " + listed;
  const bool one = calls.size() == 1;
  std::string outcome =
      fmt::format("{} {}", one ? "gives" : "give", symptom.detail.empty() ? "a wrong result" : symptom.detail);
  if (symptom.how == How::crash) outcome = one ? "crashes" : "crash";
  if (symptom.how == How::hang) outcome = one ? "hangs" : "hang";
  if (symptom.how == How::accepted) outcome = one ? "succeeds" : "succeed";
  return fmt::format("{} {} on invalid input: {}",
                     calls.size() > 2 ? counted(calls.size(), "call") : in_prose({calls.begin(), calls.end()}, 2),
                     outcome, listed);
}

}  // namespace svmcheck::causes
