// The options of one command: each is declared with the variable that receives it.
#pragma once

#include <memory>

#include "harness/verdict/gate.hpp"

namespace svmcheck {

// Thrown by Arguments::parse for --help.
struct HelpWanted {
  std::string text;
};

class Arguments {
 public:
  // `usage` follows "svmcheck "; `about` is a paragraph.
  Arguments(std::string usage, std::string about);
  ~Arguments();

  // A null `help` keeps the option out of --help.
  Arguments& flag(const char* name, bool& value, const char* help);
  Arguments& text(const char* name, const char* placeholder, std::optional<std::string>& value, const char* help);
  Arguments& list(const char* name, const char* placeholder, std::vector<std::string>& values, const char* help);
  Arguments& number(const char* name, std::optional<std::uint64_t>& value, std::uint64_t least, std::uint64_t most,
                    const char* help);
  Arguments& seconds(const char* name, std::optional<double>& value, const char* help);
  Arguments& factor(const char* name, std::optional<double>& value, const char* help);
  Arguments& drivers(std::vector<std::string>& values);
  Arguments& selectors(std::vector<std::string>& values);
  Arguments& filters(Selection& selection);
  // --uses and --profile. The file is read by `parse`, unless `file` is to receive its name.
  Arguments& uses(Profile& profile, std::optional<std::string>* file = nullptr);
  Arguments& own_cases(OwnCases& own);
  Arguments& label(std::optional<std::string>& value);
  Arguments& gate(GateOptions& options);

  // Returns the words that are no options. Throws InputError unless there are from `least` to `most` of them.
  std::vector<std::string> parse(const std::vector<std::string>& words, std::size_t least = 0, std::size_t most = 0);
  // Throws InputError when the option was not given.
  const std::string& required(const char* name, const std::optional<std::string>& value) const;

 private:
  struct Parser;

  std::string usage_;
  std::string about_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace svmcheck
