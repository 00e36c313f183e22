#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <sstream>

#include "cli/choice.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/profile.hpp"

namespace svmcheck {

namespace po = boost::program_options;

struct Arguments::Parser {
  po::options_description shown{"Options", 110};
  po::options_description hidden;
  std::optional<std::string> profile_file;
  Profile* profile = nullptr;  // That is to get the file's words.

  void add(const char* name, const po::value_semantic* value, const char* help) {
    (help != nullptr ? shown : hidden).add_options()(name, value, help != nullptr ? help : "");
  }

  void add_text(const char* name, const char* placeholder, const char* help,
                const std::function<void(const std::string&)>& take) {
    add(name, po::value<std::string>()->value_name(placeholder)->notifier(take), help);
  }
};

Arguments::Arguments(std::string usage, std::string about)
    : usage_(std::move(usage)), about_(std::move(about)), parser_(std::make_unique<Parser>()) {}

Arguments::~Arguments() = default;

Arguments& Arguments::flag(const char* name, bool& value, const char* help) {
  parser_->add(name, po::bool_switch(&value), help);
  return *this;
}

Arguments& Arguments::text(const char* name, const char* placeholder, std::optional<std::string>& value,
                           const char* help) {
  parser_->add_text(name, placeholder, help, [name, &value](const std::string& given) {
    if (given.empty()) throw InputError(fmt::format("--{} is empty", name));
    value = given;
  });
  return *this;
}

Arguments& Arguments::list(const char* name, const char* placeholder, std::vector<std::string>& values,
                           const char* help) {
  parser_->add(name, po::value(&values)->value_name(placeholder), help);
  return *this;
}

Arguments& Arguments::number(const char* name, std::optional<std::uint64_t>& value, std::uint64_t least,
                             std::uint64_t most, const char* help) {
  parser_->add_text(name, "N", help, [=, &value](const std::string& given) {
    value = read_number<std::uint64_t>(given);
    if (!value || *value < least || *value > most) {
      throw InputError(fmt::format("--{} takes a whole number from {} to {}, not '{}'", name, least, most, given));
    }
  });
  return *this;
}

Arguments& Arguments::seconds(const char* name, std::optional<double>& value, const char* help) {
  parser_->add_text(name, "SECONDS", help, [name, &value](const std::string& given) {
    value = read_number<double>(given);
    if (!value || !(*value > 0 && *value < 1e9))
      throw InputError(fmt::format("--{} takes a number of seconds above 0, not '{}'", name, given));
  });
  return *this;
}

Arguments& Arguments::factor(const char* name, std::optional<double>& value, const char* help) {
  parser_->add_text(name, "FACTOR", help, [name, &value](const std::string& given) {
    value = read_number<double>(given);
    if (!value || !(*value > 1 && *value < 1e9))
      throw InputError(fmt::format("--{} takes a factor above 1, such as 1.5, not '{}'", name, given));
  });
  return *this;
}

Arguments& Arguments::drivers(std::vector<std::string>& values) {
  return list(
      "icd", "DRIVER", values,
      "a driver's library or OpenCL's own, an .icd file or a folder of them; may be repeated (default: all that "
      "the loader would find)");
}

Arguments& Arguments::selectors(std::vector<std::string>& values) {
  return list("device", "SELECTOR", values, "index:0, type:gpu or name:H200; may be repeated (default: every device)");
}

Arguments& Arguments::filters(Selection& selection) {
  return list("filter", "GLOB", selection.filters,
              "only the cases that match, such as 'map.*', or those of a requirement or scenario; may be repeated")
      .list("exclude", "GLOB", selection.excludes, "not the cases that match; may be repeated");
}

Arguments& Arguments::uses(Profile& profile, std::optional<std::string>* file) {
  const auto take_words = [&profile](const std::vector<std::string>& given) {
    for (const std::string& words : given) profile.merge(parse_profile(words, "--uses"));
  };
  parser_->add("uses", po::value<std::vector<std::string>>()->value_name("LIST")->notifier(take_words),
               "only the valid programs on these memory kinds and features, such as svm_coarse,use_host_ptr,exec_info");
  if (file == nullptr) parser_->profile = &profile;
  return text("profile", "FILE", file != nullptr ? *file : parser_->profile_file, "the same, from a file");
}

Arguments& Arguments::own_cases(OwnCases& own) {
  parser_->add_text("cases", "DIR", "add your own cases: each sequence file in DIR becomes own.NAME",
                    [&own](const std::string& given) {
                      if (given.empty()) throw InputError("--cases is empty");
                      own.folder = std::filesystem::absolute(given).string();
                    });
  return *this;
}

Arguments& Arguments::label(std::optional<std::string>& value) {
  return text("label", "TEXT", value, "a name for this run in results and reports, such as a build number");
}

Arguments& Arguments::gate(GateOptions& options) {
  flag("strict", options.strict, "stop on fixes, gained capabilities and new cases too");
  const auto take_classes = [&options](const std::vector<std::string>& given) {
    for (const std::string& argument : given) {
      const std::vector<std::string> words = words_of(lower_case(argument), ", ");
      for (const std::string& word : words.empty() ? std::vector{argument} : words) {
        const std::optional<FaultClass> fault_class = parse_class(word);
        if (!fault_class)
          throw InputError(fmt::format("--class takes data, ordering, query or error_code, not '{}'", word));
        options.classes.insert(*fault_class);
      }
    }
  };
  parser_->add("class", po::value<std::vector<std::string>>()->value_name("CLASS")->notifier(take_classes),
               "judge only data, ordering, query or error_code; may be repeated; a crash or a timeout always counts");
  return list("pair", "OLD=NEW", options.pairs, "say which old device is which new one, with a selector on each side");
}

std::vector<std::string> Arguments::parse(const std::vector<std::string>& words, std::size_t least, std::size_t most) {
  const std::string hint = fmt::format("; see 'svmcheck {} --help'", usage_.substr(0, usage_.find(' ')));
  parser_->shown.add_options()("help,h", "show this text");
  po::options_description all;
  all.add(parser_->shown).add(parser_->hidden);
  std::vector<std::string> operands;
  try {
    // An abbreviation that works today could mean something else once an option is added.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed = po::command_line_parser(words).options(all).style(style).run();
    po::variables_map given;
    po::store(parsed, given);
    if (given.count("help") > 0) {
      std::ostringstream options;
      options << parser_->shown;
      throw HelpWanted{fmt::format("Usage: svmcheck {}\n\n{}\n\n{}", usage_, about_, options.str())};
    }
    po::notify(given);
    operands = po::collect_unrecognized(parsed.options, po::include_positional);
  } catch (const po::error& error) {
    throw InputError(error.what() + hint);
  }
  if (parser_->profile != nullptr) add_profile(*parser_->profile, parser_->profile_file);
  if (operands.size() > most) throw InputError(fmt::format("'{}' is an argument too many{}", operands[most], hint));
  if (operands.size() < least) throw InputError("an argument is missing: svmcheck " + usage_);
  return operands;
}

const std::string& Arguments::required(const char* name, const std::optional<std::string>& value) const {
  if (!value) throw InputError(fmt::format("--{} is needed: svmcheck {}", name, usage_));
  return *value;
}

}  // namespace svmcheck
