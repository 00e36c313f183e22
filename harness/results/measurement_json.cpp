#include "harness/results/measurement_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace svmcheck {
namespace {

// Reports divide by times and take their logarithms.
double read_time(const Json& json, const char* key) {
  const auto seconds = json.at(key).get<double>();
  if (!(seconds >= 1e-15 && seconds <= 1e6)) throw InputError(fmt::format("\"{}\" is not a time in seconds", key));
  return seconds;
}

Figure read_figure(const Json& json) {
  if (!json.at("at").is_number_unsigned() || json["at"] == 0) throw InputError("\"at\" is not a count above 0");
  return {.metric = json.at("metric"),
          .at = json.at("at"),
          .samples = json.at("samples"),
          .least = read_time(json, "min"),
          .low = read_time(json, "q1"),
          .median = read_time(json, "median"),
          .high = read_time(json, "q3"),
          .yardstick = json.contains("yardstick") ? read_time(json, "yardstick") : 0};
}

Measurement read_measurement(const Json& json) {
  try {
    Measurement measurement{.name = json.at("name"), .kind = json.at("kind"), .message = json.value("message", "")};
    const std::optional<Status> status = parse_status(json.at("status").get<std::string>());
    if (!status) throw InputError("its status is not a known one");
    measurement.status = *status;
    measurement.alignment = json.value("alignment", std::uint64_t{0});
    if (*status != Status::pass) return measurement;
    if (const auto verdict = json.find("zero_copy"); verdict != json.end())
      measurement.zero_copy = verdict->is_null()     ? ZeroCopy::unknown
                              : verdict->get<bool>() ? ZeroCopy::yes
                                                     : ZeroCopy::no;
    if (!json.at("figures").is_array()) throw InputError("\"figures\" is not a list");
    for (const Json& figure : json["figures"]) measurement.figures.push_back(read_figure(figure));
    return measurement;
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(std::string(what.substr(what.find(' ') + 1)));
  }
}

}  // namespace

std::string measurement_json(const Measurement& measurement) {
  // Five digits are more than any timing can bear.
  const auto rounded = [](double value) { return Json::parse(fmt::format("{:.5g}", value)); };
  Json json{{"name", measurement.name},
            {"kind", measurement.kind},
            {"status", name_of(measurement.status)},
            {"message", measurement.message},
            {"figures", Json::array()}};
  if (measurement.alignment != 0) json["alignment"] = measurement.alignment;
  if (const auto& verdict = measurement.zero_copy)
    json["zero_copy"] = verdict == ZeroCopy::unknown ? Json() : Json(verdict == ZeroCopy::yes);
  for (const Figure& figure : measurement.figures) {
    Json entry{{"metric", figure.metric},      {"at", figure.at},           {"samples", figure.samples},
               {"min", rounded(figure.least)}, {"q1", rounded(figure.low)}, {"median", rounded(figure.median)},
               {"q3", rounded(figure.high)}};
    if (figure.yardstick > 0) {
      entry["yardstick"] = rounded(figure.yardstick);
      entry["ratio"] = rounded(figure.median / figure.yardstick);
    }
    json["figures"].push_back(std::move(entry));
  }
  return json_text(json);
}

Measurement parse_measurement(std::string_view text) { return read_measurement(Json::parse(text, nullptr, false)); }

std::string measurement_members(const Device& device) {
  if (device.measurements.empty()) return "";
  std::string text = ",\n\"measurements\":[";
  for (const Measurement& measurement : device.measurements) text += "\n" + measurement_json(measurement) + ",";
  text.back() = ']';
  return text;
}

std::vector<Measurement> read_measurements(const Json& device) {
  std::vector<Measurement> measurements;
  const auto list = device.find("measurements");
  if (list == device.end()) return measurements;
  if (!list->is_array()) throw InputError("\"measurements\" is not a list");
  std::set<std::string> names;
  for (const Json& entry : *list) {
    try {
      Measurement measurement = read_measurement(entry);
      if (!names.insert(measurement.name).second) throw InputError(measurement.name + " is there twice");
      measurements.push_back(std::move(measurement));
    } catch (const InputError& error) {
      throw InputError(fmt::format("measurement {}: {}", measurements.size() + 1, error.what()));
    }
  }
  return measurements;
}

}  // namespace svmcheck
