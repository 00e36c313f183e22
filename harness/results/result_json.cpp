#include "harness/results/result_json.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "harness/results/json_members.hpp"

namespace svmcheck {
namespace {

using namespace json_members;

constexpr std::array<std::string_view, 4> needed_keys{"case", "status", "class", "requirement"};

// They are written and read as they are.
using Text = std::pair<std::string_view, std::string Result::*>;
constexpr auto usual_texts =
    std::to_array<Text>({{"kind", &Result::kind}, {"call", &Result::call}, {"message", &Result::message}});
constexpr auto rare_texts = std::to_array<Text>({{"evidence", &Result::evidence},
                                                 {"output", &Result::output},
                                                 {"repeat", &Result::repeat},
                                                 {"payload", &Result::payload},
                                                 {"case_requirement", &Result::case_requirement}});

}  // namespace

double to_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

void to_json(Json& json, const Result& result) {
  json = Json::object();
  json["case"] = result.name;
  json["status"] = name_of(result.status);
  json["class"] = name_of(result.fault_class);
  json["requirement"] = result.requirement;
  json["seconds"] = to_microseconds(result.seconds);
  for (const auto& [key, text] : usual_texts) json[std::string(key)] = result.*text;
  for (const auto& [key, text] : rare_texts) {
    if (!(result.*text).empty()) json[std::string(key)] = result.*text;
  }
  if (result.loader) json["loader"] = true;
  if (result.refused) json["refused"] = true;
  if (result.first_status) json["first_status"] = name_of(*result.first_status);
  if (!result.after.empty()) json["after"] = result.after;
  if (const auto& bytes = result.bytes) {
    json["bytes"] = {{"offset", bytes->offset}, {"expected", bytes->expected}, {"got", bytes->got}};
  }
}

void ResultReader::add(std::string_view key, const Json& value) {
  if (const auto* const needed = std::ranges::find(needed_keys, key); needed != needed_keys.end()) {
    seen_ |= 1U << (needed - needed_keys.begin());
    if (key == "case") take(value, key, result_.name);
    if (key == "status") result_.status = word(value, key, parse_status);
    if (key == "class") result_.fault_class = word(value, key, parse_class);
    if (key == "requirement") take(value, key, result_.requirement);
    return;
  }
  if (key == "first_status") result_.first_status = word(value, key, parse_status);
  if (key == "bytes") {
    ByteDifference& bytes = result_.bytes.emplace();
    need(value, "offset", bytes.offset);
    need(value, "expected", bytes.expected);
    need(value, "got", bytes.got);
  }
  if (value.is_null()) return;
  for (const std::span<const Text> texts : {std::span<const Text>(usual_texts), std::span<const Text>(rare_texts)}) {
    const auto text = std::ranges::find(texts, key, &Text::first);
    if (text != texts.end()) return take(value, key, result_.*text->second);
  }
  if (key == "seconds") take(value, key, result_.seconds);
  if (key == "loader") take(value, key, result_.loader);
  if (key == "refused") take(value, key, result_.refused);
  if (key == "after") take(value, key, result_.after);
}

void ResultReader::finish() {
  for (std::size_t i = 0; i < needed_keys.size(); ++i) {
    if ((seen_ >> i & 1) == 0) throw missing(needed_keys.at(i));
  }
  // svmcheck 0.1.0 told only in words what a warning stands for.
  if (result_.status == Status::warn && !result_.first_status && !result_.message.starts_with("Not tested"))
    result_.first_status = result_.message.starts_with("The process ") ? Status::crash : Status::fail;
}

void from_json(const Json& json, Result& result) {
  ResultReader reader(result);
  if (json.is_object()) {
    for (const auto& [key, value] : json.items()) reader.add(key, value);
  }
  reader.finish();
}

}  // namespace svmcheck
