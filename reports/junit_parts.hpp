// The elements of a JUnit file, made so that any text stays text.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace svmcheck::junit {

void set(pugi::xml_node node, const char* name, std::string_view value);
pugi::xml_node add_test(pugi::xml_node suite, std::string_view group, std::string_view name, double seconds);
// `element` is "failure", "error" or "skipped".
void add_outcome(pugi::xml_node test, const char* element, std::string_view type, std::string_view message,
                 std::string_view detail);
// Counts the tests of each suite, and gives the file's text.
std::string finished(const pugi::xml_document& document);

}  // namespace svmcheck::junit
