// Text and pieces of HTML, put together so that nothing from a result file becomes markup.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace svmcheck::html {

// A form, style sheet or script, by its path below reports/.
std::string_view embedded(std::string_view name);
// Safe between tags and inside a quoted attribute.
std::string escaped(std::string_view text);
// Safe as a value in the page's URL.
std::string url_value(std::string_view text);
// A link within the page. `content` is HTML, and `fragment` is made of url_value()s, as in "view=matrix&devices=0".
std::string page_link(std::string_view fragment, std::string_view content, std::string_view style = "");
// A number, or words with one, that open the matrix on the cases that `filters` leave: those that it counts.
std::string count_link(std::string_view filters, std::string_view content);
// Replaces each {{name}} in `form`. What is put in is not searched again.
std::string filled(std::string_view form, const std::map<std::string_view, std::string>& parts);

}  // namespace svmcheck::html
