#include "harness/explore/sequence.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "harness/results/model.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::explore {
namespace {

constexpr std::string_view format_name = "svmcheck-sequence";
constexpr std::string_view format_version = "1";
constexpr Number most_bytes = Number{64} << 20;
constexpr Number most_id = 99999;

struct Syntax {
  std::string_view name;
  std::string_view fields;  // With a space on both sides of each.
};

#define SVMCHECK_COMMAND " queue after gated thread "
// In the order of Op.
constexpr Syntax syntaxes[] = {
    {"context", " mode "},
    {"alloc", " kind mode size key align skew properties "},
    {"view", " memory mode offset size "},
    {"free", " memory mode" SVMCHECK_COMMAND},
    {"hand_over", " list" SVMCHECK_COMMAND},
    {"copy", " memory offset source source_offset size blocking again pieces" SVMCHECK_COMMAND},
    {"rect",
     " memory offset source source_offset size rows slices y z row_pitch slice_pitch source_y source_z"
     " source_row_pitch source_slice_pitch blocking again" SVMCHECK_COMMAND},
    {"fill", " memory mode offset size pattern key again pieces" SVMCHECK_COMMAND},
    {"migrate", " list mode offset size key again" SVMCHECK_COMMAND},
    {"map", " memory mode offset size blocking again" SVMCHECK_COMMAND},
    {"unmap", " memory" SVMCHECK_COMMAND},
    {"store", " memory offset size key "},
    {"look", " memory offset size "},
    {"check", " memory mode offset size skew queue after thread "},
    {"image", " kind memory size rows slices row_pitch slice_pitch key "},
    {"image_copy",
     " memory source offset y z size rows slices source_offset row_pitch slice_pitch blocking" SVMCHECK_COMMAND},
    {"image_map", " memory mode offset y z size rows slices key queue after thread "},
    {"mix", " memory mode offset source source_offset size key kernel keep again" SVMCHECK_COMMAND},
    {"records", " memory offset size key" SVMCHECK_COMMAND},
    {"atomic", " memory mode offset size key" SVMCHECK_COMMAND},
    {"link", " memory mode offset source source_offset" SVMCHECK_COMMAND},
    {"declare", " kernel list offset pad edge thread "},
    {"allow", " kernel kind thread "},
    {"forbid", " kernel kind thread "},
    {"clone", " mode kernel key "},
    {"chase", " memory mode offset hops size key kernel keep again" SVMCHECK_COMMAND},
    {"marker", SVMCHECK_COMMAND},
    {"barrier", SVMCHECK_COMMAND},
    {"wait", " after thread "},
    {"finish", " queue thread "},
    {"open", " mode "},
};
#undef SVMCHECK_COMMAND

constexpr std::string_view mode_names[] = {"none",
                                           "read_only",
                                           "write_only",
                                           "host_read_only",
                                           "host_write_only",
                                           "host_no_access",
                                           "read",
                                           "write",
                                           "read_write",
                                           "invalidate",
                                           "add",
                                           "sub",
                                           "min",
                                           "max",
                                           "and",
                                           "or",
                                           "xor",
                                           "exchange",
                                           "compare_exchange",
                                           "contend",
                                           "flag",
                                           "enqueued",
                                           "to_host",
                                           "discard",
                                           "in_place",
                                           "two_devices",
                                           "overwrite",
                                           "by_kernel",
                                           "relink",
                                           "zero",
                                           "other_end",
                                           "image",
                                           "unlaunched",
                                           "at_once"};

#define SVMCHECK_FIELD(name, most) \
  Field { #name, &Step::name, most }
constexpr Field field_table[] = {SVMCHECK_FIELD(memory, most_id),
                                 SVMCHECK_FIELD(offset, most_bytes),
                                 SVMCHECK_FIELD(source, most_id),
                                 SVMCHECK_FIELD(source_offset, most_bytes),
                                 SVMCHECK_FIELD(size, most_bytes),
                                 SVMCHECK_FIELD(key, 65535),
                                 SVMCHECK_FIELD(align, 4096),
                                 SVMCHECK_FIELD(skew, 4095),
                                 SVMCHECK_FIELD(pattern, 128),
                                 SVMCHECK_FIELD(hops, 64),
                                 SVMCHECK_FIELD(kernel, mixer_slots - 1),
                                 SVMCHECK_FIELD(pad, 8192),
                                 SVMCHECK_FIELD(edge, 1),
                                 SVMCHECK_FIELD(properties, 1),
                                 SVMCHECK_FIELD(keep, 1),
                                 SVMCHECK_FIELD(rows, 4096),
                                 SVMCHECK_FIELD(slices, 4096),
                                 SVMCHECK_FIELD(y, 4096),
                                 SVMCHECK_FIELD(z, 4096),
                                 SVMCHECK_FIELD(row_pitch, most_bytes),
                                 SVMCHECK_FIELD(slice_pitch, most_bytes),
                                 SVMCHECK_FIELD(source_y, 4096),
                                 SVMCHECK_FIELD(source_z, 4096),
                                 SVMCHECK_FIELD(source_row_pitch, most_bytes),
                                 SVMCHECK_FIELD(source_slice_pitch, most_bytes),
                                 SVMCHECK_FIELD(queue, second_device_queue),
                                 SVMCHECK_FIELD(blocking, 1),
                                 SVMCHECK_FIELD(gated, 1),
                                 SVMCHECK_FIELD(thread, 1),
                                 SVMCHECK_FIELD(again, 2000),
                                 SVMCHECK_FIELD(pieces, 2000)};
#undef SVMCHECK_FIELD

// A piece of a file that may be of any length, fit for a message.
std::string in_quotes(std::string_view word) { return fmt::format("'{}'", one_line(word.substr(0, 40))); }

Number parse_number(std::string_view text, std::string_view what, Number least, Number most) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !between(value, least, most))
    throw InputError(fmt::format("{} takes a whole number from {} to {}, not {}", what, least, most, in_quotes(text)));
  return value;
}

void parse_field(Step& step, std::string_view name, std::string_view value) {
  if (name == "kind" && value != "none") {
    step.kind = value == host_kind.name ? &host_kind : find_kind(value);
    if (step.kind == nullptr) throw InputError(in_quotes(value) + " is not a kind of memory");
  }
  if (name == "mode") {
    const auto* const found = std::find(std::begin(mode_names), std::end(mode_names), value);
    if (found == std::end(mode_names)) throw InputError(in_quotes(value) + " is not a mode");
    step.mode = static_cast<Mode>(found - std::begin(mode_names));
  }
  if (name == "list" || name == "after") {
    for (const std::string& word : words_of(value, ","))
      (name == "list" ? step.list : step.after).push_back(parse_number(word, name, 1, most_id));
  }
  for (const Field& field : field_table) {
    if (field.name == name) step.*field.member = parse_number(value, name, 0, field.most);
  }
}

Step parse_step(const std::vector<std::string>& words) {
  Step step{.id = parse_number(words[0], "a step's label", 1, most_id)};
  if (words.size() < 2) throw InputError("the label has no step behind it");
  const auto* const syntax =
      std::find_if(std::begin(syntaxes), std::end(syntaxes), [&](const Syntax& each) { return each.name == words[1]; });
  if (syntax == std::end(syntaxes)) throw InputError(in_quotes(words[1]) + " is not a step");
  step.op = static_cast<Op>(syntax - std::begin(syntaxes));
  std::set<std::string_view> given;
  for (const std::string_view word : std::span(words).subspan(2)) {
    const std::size_t equals = word.find('=');
    const std::string_view name = word.substr(0, equals);
    if (equals == std::string_view::npos || !has_field(step.op, name)) {
      throw InputError(fmt::format("{} takes NAME=VALUE with the names [{}], not {}", syntax->name,
                                   trimmed(syntax->fields), in_quotes(word)));
    }
    if (!given.insert(name).second) throw InputError(in_quotes(name) + " is given twice");
    parse_field(step, name, word.substr(equals + 1));
  }
  return step;
}

void parse_heading(const std::vector<std::string>& words) {
  if (words.size() != 2 || words[0] != format_name)
    throw InputError(fmt::format("this is no sequence: it should begin with '{} {}'", format_name, format_version));
  if (words[1] != format_version)
    throw InputError(fmt::format("the format is {}, and this svmcheck reads {}", in_quotes(words[1]), format_version));
}

}  // namespace

std::span<const Field> numeric_fields() { return field_table; }

bool has_field(Op op, std::string_view field) {
  return syntaxes[static_cast<int>(op)].fields.find(" " + std::string(field) + " ") != std::string_view::npos;
}

std::string_view name_of(Mode mode) { return mode_names[static_cast<int>(mode)]; }
std::string_view name_of(Op op) { return syntaxes[static_cast<int>(op)].name; }

std::string to_text(const Step& step) {
  std::string text = fmt::format("{} {}", step.id, name_of(step.op));
  if (step.kind != nullptr) text += fmt::format(" kind={}", step.kind->name);
  if (step.mode != Mode::none) text += fmt::format(" mode={}", name_of(step.mode));
  if (!step.list.empty()) text += fmt::format(" list={}", fmt::join(step.list, ","));
  for (const Field& field : field_table) {
    if (step.*field.member != 0) text += fmt::format(" {}={}", field.name, step.*field.member);
  }
  if (!step.after.empty()) text += fmt::format(" after={}", fmt::join(step.after, ","));
  return text;
}

std::string to_text(const Sequence& sequence) {
  std::string text = fmt::format("{} {}\n", format_name, format_version);
  if (sequence.rounds != 1) text += fmt::format("rounds {}\n", sequence.rounds);
  if (sequence.threads != 1) text += fmt::format("threads {}\n", sequence.threads);
  for (const Step& step : sequence.steps) text += to_text(step) + "\n";
  return text + "end\n";
}

Sequence parse_sequence(std::string_view text, const std::string& source) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw InputError(source + " is UTF-16; save it as UTF-8");
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  Sequence sequence;
  bool begun = false;
  bool ended = false;
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(whole.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    const std::vector<std::string> words = words_of(whole.substr(0, whole.find('#')));
    if (words.empty()) continue;
    try {
      if (ended) throw InputError("there is more after 'end'");
      if (!std::exchange(begun, true)) {
        parse_heading(words);
      } else if (words.size() == 1 && words[0] == "end") {
        ended = true;
      } else if (words.size() == 2 && words[0] == "rounds") {
        sequence.rounds = parse_number(words[1], "rounds", 1, most_rounds);
      } else if (words.size() == 2 && words[0] == "threads") {
        sequence.threads = parse_number(words[1], "threads", 1, most_threads);
      } else {
        if (sequence.steps.size() == most_steps) throw InputError(fmt::format("there are over {} steps", most_steps));
        sequence.steps.push_back(parse_step(words));
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, line {}: {}", source, line, error.what()));
    }
  }
  if (!begun) throw InputError(source + " is empty");
  if (!ended) throw InputError(source + " is cut short: its last line should be 'end'");
  if (sequence.steps.empty()) throw InputError(source + " has no step");
  return sequence;
}

Sequence renumbered(Sequence sequence) {
  std::map<Id, Id> labels{{0, 0}};
  for (Step& step : sequence.steps) {
    const Id label = labels.size();
    step.id = labels[step.id] = label;
    step.memory = labels.at(step.memory);
    step.source = labels.at(step.source);
    for (Id& id : step.list) id = labels.at(id);
    for (Id& id : step.after) id = labels.at(id);
  }
  return sequence;
}

}  // namespace svmcheck::explore
