// Reading the members of JSON objects, with an InputError that names the key.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/results/json.hpp"
#include "harness/text/input_error.hpp"

namespace svmcheck::json_members {

inline InputError missing(std::string_view key) { return InputError(fmt::format("the key \"{}\" is missing", key)); }

inline const Json& member(const Json& json, const char* key) {
  if (!json.is_object() || !json.contains(key)) throw missing(key);
  return json[key];
}

// `found` is the value of `key`.
template <class T>
void take(const Json& found, std::string_view key, T& value) {
  try {
    found.get_to(value);
  } catch (const Json::exception&) {
    throw InputError(fmt::format("\"{}\" holds a wrong kind of value ({})", key, found.type_name()));
  }
}

template <class T>
void need(const Json& json, const char* key, T& value) {
  take(member(json, key), key, value);
}

template <class T>
void want(const Json& json, const char* key, T& value) {
  if (json.contains(key) && !json[key].is_null()) need(json, key, value);
}

template <class Parse>
auto word(const Json& found, std::string_view key, Parse parse) {
  std::string text;
  take(found, key, text);
  const auto value = parse(text);
  if (!value) throw InputError(fmt::format("\"{}\" is not a known {}", text, key));
  return *value;
}

}  // namespace svmcheck::json_members
