#include "harness/check/linux/stacks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>
#include <span>

#include "harness/os/child.hpp"
#include "harness/os/symbols.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::check {
namespace {

// The length of what follows the word "operator" in its name, where brackets do not pair.
std::size_t operator_length(std::string_view rest) {
  if (rest.starts_with("()") || rest.starts_with("[]")) return 2;
  if (rest.starts_with(' ')) return std::min(rest.find_first_of("(<"), rest.size());
  const std::size_t signs = std::min(rest.find_first_not_of("+-*/%^&|~!=<>,"), rest.size());
  const bool opens_template = signs > 1 && rest[signs - 1] == '<' && rest.find_first_of("( ") != signs;
  return signs - (opens_template ? 1 : 0);
}

// "int ns::f<int>(char) const [clone .cold]" becomes "ns::f".
std::string plain_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol.substr(0, symbol.find_first_of(".@"));
  std::string full = boost::core::demangle(symbol.c_str());
  boost::erase_all(full, "(anonymous namespace)::");
  for (const char* qualified : {") const", ") &&", ") &"}) boost::replace_all(full, qualified, ")");
  std::string name;
  int depth = 0;
  for (std::size_t i = 0; i < full.size(); ++i) {
    if (std::string_view("<([").find(full[i]) != std::string_view::npos) {
      ++depth;
    } else if (std::string_view(">)]").find(full[i]) != std::string_view::npos) {
      --depth;
    } else if (depth == 0 && full[i] != ' ') {
      name += full[i];
      const bool is_operator = name == "operator" || name.ends_with("::operator");
      const std::size_t length = is_operator ? operator_length(std::string_view(full).substr(i + 1)) : 0;
      name.append(full, i + 1, length);
      i += length;
    } else if (depth == 0 && full.compare(i, 2, " [") != 0 && full.compare(i, 2, " <") != 0) {
      name.clear();  // That was the type that it returns.
    }
  }
  return name.empty() ? full : name;
}

// The frames at each address of one module that its debug information knows, innermost first.
class LineTable {
 public:
  explicit LineTable(std::string module) : module_(std::move(module)) {}

  // False when there is no addr2line.
  bool ask(std::span<const std::uint64_t> addresses) {
    // Only the end of a program's output is kept, and the answers may be long.
    constexpr std::size_t most_at_once = 1024;
    if (addresses.size() <= most_at_once) {
      std::vector<std::string> command{"addr2line", "-a", "-f", "-i", "-e", module_};
      for (const std::uint64_t address : addresses) command.push_back(fmt::format("{:#x}", address));
      const os::Ended ended = os::run_program(command, {{"LC_ALL", "C"}}, std::chrono::seconds(120));
      if (ended.how == fmt::format("exited with code {}", os::cannot_execute)) return false;
      if (ended.output.size() < (64 << 10) || addresses.size() == 1) {
        take(ended.output);
        return true;
      }
    }
    return ask(addresses.first(addresses.size() / 2)) && ask(addresses.subspan(addresses.size() / 2));
  }

  std::map<std::uint64_t, Stack> frames;

 private:
  // An address, then for each frame a line with the function and one with FILE:LINE.
  void take(const std::string& output) {
    std::vector<std::string> lines = words_of(output, "\n");
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("addr2line: "); });
    std::uint64_t address = 0;
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
      if (lines[i].starts_with("0x")) {
        std::from_chars(lines[i].data() + 2, lines[i].data() + lines[i].size(), address, 16);
        continue;
      }
      const std::string function = lines[i] == "??" ? "" : plain_name(lines[i]);
      ++i;
      const std::string place = lines[i].substr(0, lines[i].rfind(" (discriminator"));
      const std::size_t colon = place.rfind(':');
      const unsigned line = read_number<unsigned>(place.substr(colon + 1)).value_or(0);
      // With no line, the function is only a guess: the nearest symbol before the address.
      if (line == 0) continue;
      const std::string file = std::filesystem::path(place.substr(0, colon)).lexically_normal().string();
      frames[address].push_back({module_, address, function, file, line});
    }
  }

  std::string module_;
};

void trim(Stack& stack) {
  const auto in = [](const Frame& frame, const char* library) {
    return frame.module.find(library) != std::string::npos;
  };
  std::erase_if(stack, [&](const Frame& frame) { return in(frame, "/libOpenCL.so"); });
  const auto main = std::ranges::find(stack, "main", &Frame::function);
  if (main != stack.end()) stack.erase(main + 1, stack.end());
  // _start may have no symbol.
  if (stack.size() > 2 && stack[stack.size() - 2].function.starts_with("__libc_start_main")) stack.pop_back();
  while (stack.size() > 1 && in(stack.back(), "/libc.so")) stack.pop_back();
}

}  // namespace

void name_frames(Report& report) {
  std::vector<Stack*> stacks;
  for (Finding& finding : report.findings)
    stacks.insert(stacks.end(), {&finding.stack, &finding.made, &finding.other_stack});
  std::map<std::string, std::set<std::uint64_t>> wanted;
  for (const Stack* stack : stacks) {
    for (const Frame& frame : *stack) wanted[frame.module].insert(frame.address);
  }
  std::map<std::string, std::map<std::uint64_t, Stack>> named;
  bool has_addr2line = true;
  for (const auto& [module, addresses] : wanted) {
    LineTable table(module);
    has_addr2line = has_addr2line && (module.empty() || table.ask(std::vector(addresses.begin(), addresses.end())));
    std::map<std::uint64_t, std::string> symbols = os::functions_at(module, addresses);
    for (const std::uint64_t address : addresses) {
      Stack& frames = table.frames.try_emplace(address, Stack{{module, address}}).first->second;
      if (!symbols[address].empty()) frames.back().function = plain_name(symbols[address]);
    }
    named[module] = std::move(table.frames);
  }
  for (Stack* stack : stacks) {
    Stack whole;
    for (const Frame& frame : *stack) std::ranges::copy(named[frame.module][frame.address], std::back_inserter(whole));
    trim(whole);
    *stack = std::move(whole);
  }
  if (!has_addr2line) report.notes.emplace_back("Stacks have no files and lines: install addr2line (binutils).");
}

}  // namespace svmcheck::check
