#include "reports/junit_parts.hpp"

#include <fmt/format.h>

#include <array>

#include "harness/text/text.hpp"

namespace svmcheck::junit {
namespace {

struct StringWriter : pugi::xml_writer {
  void write(const void* data, std::size_t size) override { text.append(static_cast<const char*>(data), size); }
  std::string text;
};

void add_counts(pugi::xml_node root) {
  constexpr std::array<std::pair<const char*, const char*>, 4> counts{
      {{"tests", ""}, {"failures", "failure"}, {"errors", "error"}, {"skipped", "skipped"}}};
  for (const auto& [attribute, element] : counts) {
    unsigned total = 0;
    for (pugi::xml_node suite : root.children("testsuite")) {
      unsigned count = 0;
      for (const pugi::xml_node test : suite.children("testcase"))
        count += *element == '\0' || !test.child(element).empty() ? 1 : 0;
      suite.append_attribute(attribute) = count;
      total += count;
    }
    root.append_attribute(attribute) = total;
  }
}

}  // namespace

// XML cannot hold control characters or broken UTF-8 at all, escaped or not.
void set(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = one_line(value).c_str();
}

void add_outcome(pugi::xml_node test, const char* element, std::string_view type, std::string_view message,
                 std::string_view detail) {
  pugi::xml_node outcome = test.append_child(element);
  set(outcome, "message", message);
  if (std::string_view(element) != "skipped") set(outcome, "type", type);
  if (!detail.empty()) outcome.text() = printable(detail).c_str();
}

pugi::xml_node add_test(pugi::xml_node suite, std::string_view group, std::string_view name, double seconds) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", group);
  set(test, "name", name);
  set(test, "time", fmt::format("{:.3f}", seconds));
  return test;
}

std::string finished(const pugi::xml_document& document) {
  add_counts(document.first_child());
  StringWriter writer;
  document.save(writer, " ", pugi::format_default, pugi::encoding_utf8);
  return std::move(writer.text);
}

}  // namespace svmcheck::junit
