#include "harness/repro/kernel_source.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "harness/repro/c_text.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::repro {
namespace {

struct Paragraph {
  std::string text;
  std::vector<std::string> names;  // That it defines.
  bool kept = false;
};

std::string name_before(std::string_view line, std::size_t end) {
  const std::string_view start = trimmed(line.substr(0, end));
  return std::string(std::find_if_not(start.rbegin(), start.rend(), in_name).base(), start.end());
}

// What a line at the left margin defines. A macro that is used there may define anything.
std::string defined_by(std::string_view line) {
  const std::size_t attribute = line.rfind(")) ");
  if (line.starts_with("#define ")) return name_before(line, line.find_first_of("( ", 8));
  if (line.starts_with("} ") || line.starts_with("typedef ")) return name_before(line, line.rfind(';'));
  const std::size_t open =
      line.find_first_of("({", line.find("__attribute__") == std::string_view::npos ? 0 : attribute);
  return open == std::string_view::npos || line.starts_with('#') ? "" : name_before(line, open);
}

// A condition of the preprocessor stays in one paragraph, but for the guard around a whole header.
std::vector<Paragraph> paragraphs_of(std::string_view source) {
  std::vector<Paragraph> paragraphs(1);
  int depth = 0;
  for (std::size_t end = 0; !source.empty(); source.remove_prefix(std::min(end + 1, source.size()))) {
    end = std::min(source.find('\n'), source.size());
    const std::string_view line = source.substr(0, end);
    if (trimmed(line).starts_with("//") || line.starts_with("#line") || line.ends_with("_H")) continue;
    depth += line.starts_with("#if") ? 1 : line.starts_with("#endif") ? -1 : 0;
    if (std::exchange(depth, std::max(depth, 0)) < 0) continue;
    if (line.empty() && depth == 0) paragraphs.emplace_back();
    if (line.empty()) continue;
    Paragraph& paragraph = paragraphs.back();
    paragraph.text += std::string(line) + "\n";
    const std::string name = line.starts_with(' ') ? "" : defined_by(line);
    const bool makes_kernels = !name.empty() && line.starts_with(name);
    paragraph.kept = paragraph.kept || makes_kernels || line.starts_with("#pragma");
    if (paragraph.text.starts_with("enum")) {
      for (const std::string& word : words_of(line, " ,{}=;")) {
        if (word != "enum" && !read_number<int>(word)) paragraph.names.push_back(word);
      }
    } else if (!name.empty()) {
      paragraph.names.push_back(name);
    }
  }
  return paragraphs;
}

}  // namespace

std::string needed_source(std::string_view source, std::string_view user) {
  std::vector<Paragraph> paragraphs = paragraphs_of(source);
  std::string needed;
  // A paragraph uses only earlier ones.
  for (auto each = paragraphs.rbegin(); each != paragraphs.rend(); ++each) {
    const auto is_used = [&](const std::string& name) {
      return mentions(needed, name) || user.find('"' + name + '"') != std::string_view::npos;
    };
    if (each->kept || std::ranges::any_of(each->names, is_used)) needed.insert(0, each->text);
  }
  return needed;
}

}  // namespace svmcheck::repro
