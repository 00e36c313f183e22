#include "harness/repro/loops.hpp"

#include <fmt/format.h>

#include <span>

#include "harness/repro/c_text.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::repro {
namespace {

constexpr std::size_t longest_body = 24;
constexpr char hole = '\1';

struct Shape {
  std::string text;  // With a hole for each number.
  std::vector<std::int64_t> numbers;
};

Shape shape_of(std::string_view line) {
  Shape shape;
  bool quoted = false;
  for (std::size_t at = 0; at < line.size();) {
    std::size_t end = at + 1;
    while (in_name(line[at]) && end < line.size() && in_name(line[end])) ++end;
    const std::string_view word = line.substr(at, end - at);
    quoted = quoted != (word == "\"");
    const auto number = quoted ? std::nullopt : read_number<std::int64_t>(word);
    if (number) shape.numbers.push_back(*number);
    shape.text += number ? std::string(1, hole) : std::string(word);
    at = end;
  }
  return shape;
}

// How often the first `body` lines come.
std::size_t turns_of(std::span<const Shape> shapes, std::size_t body) {
  for (std::size_t i = body; i < shapes.size(); ++i) {
    const Shape& first = shapes[i % body];
    const Shape& second = shapes[i % body + body];
    bool fits = shapes[i].text == first.text;
    for (std::size_t n = 0; fits && n < first.numbers.size(); ++n) {
      const std::int64_t step = second.numbers[n] - first.numbers[n];
      fits = shapes[i].numbers[n] - shapes[i - body].numbers[n] == step;
    }
    if (!fits) return i / body;
  }
  return shapes.size() / body;
}

std::string in_terms_of_i(const Shape& first, const Shape& second) {
  std::string line;
  std::size_t n = 0;
  for (const char c : first.text) {
    if (c != hole) {
      line += c;
      continue;
    }
    const std::int64_t start = first.numbers[n];
    const std::int64_t step = second.numbers[n++] - start;
    const std::string steps = std::abs(step) == 1 ? "i" : fmt::format("{} * i", std::abs(step));
    line += step == 0    ? std::to_string(start)
            : start == 0 ? steps
                         : fmt::format("({} {} {})", start, step > 0 ? '+' : '-', steps);
  }
  return line;
}

}  // namespace

std::vector<std::string> with_loops(const std::vector<std::string>& lines) {
  std::vector<Shape> shapes;
  shapes.reserve(lines.size());
  for (const std::string& line : lines) shapes.push_back(shape_of(line));
  std::vector<std::string> folded;
  for (std::size_t at = 0; at < lines.size();) {
    const std::span<const Shape> rest = std::span(shapes).subspan(at);
    std::size_t body = 1;
    std::size_t turns = 1;
    for (std::size_t length = 1; length <= std::min(longest_body, rest.size() / 3); ++length) {
      const std::size_t its_turns = turns_of(rest, length);
      if (its_turns >= 3 && (its_turns - 1) * length > std::max<std::size_t>((turns - 1) * body, 2))
        body = length, turns = its_turns;
    }
    const std::string head = fmt::format("for (size_t i = 0; i < {}; ++i)", turns);
    if (turns == 1) {
      folded.push_back(lines[at]);
    } else if (body == 1) {
      folded.push_back(head + " " + in_terms_of_i(rest[0], rest[1]));
    } else {
      folded.push_back(head + " {");
      for (std::size_t i = 0; i < body; ++i) folded.push_back("  " + in_terms_of_i(rest[i], rest[i + body]));
      folded.emplace_back("}");
    }
    at += body * turns;
  }
  return folded;
}

}  // namespace svmcheck::repro
