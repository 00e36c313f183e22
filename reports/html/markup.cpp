#include "reports/html/markup.hpp"

#include <fmt/format.h>

#include "harness/text/text.hpp"

namespace svmcheck::html {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    safe += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return safe;
}

std::string url_value(std::string_view text) {
  std::string value;
  for (const char c : printable(text)) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '.' || c == '-';
    value += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return value;
}

std::string page_link(std::string_view fragment, std::string_view content, std::string_view style) {
  return fmt::format(R"(<a class="{}" href="#{}">{}</a>)", style, escaped(fragment), content);
}

std::string count_link(std::string_view filters, std::string_view content) {
  return page_link(fmt::format("view=matrix&{}", filters), content, "count");
}

std::string filled(std::string_view form, const std::map<std::string_view, std::string>& parts) {
  std::string text;
  for (std::size_t start = form.find("{{"); start != std::string_view::npos; start = form.find("{{")) {
    const std::size_t end = form.find("}}", start);
    text += form.substr(0, start);
    text += parts.at(form.substr(start + 2, end - start - 2));
    form.remove_prefix(end + 2);
  }
  return text.append(form);
}

}  // namespace svmcheck::html
