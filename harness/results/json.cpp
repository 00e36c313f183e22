#include "harness/results/json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "harness/os/files.hpp"
#include "harness/results/causes_json.hpp"
#include "harness/results/known_cases.hpp"
#include "harness/results/measurement_json.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

const Json& member(const Json& json, const char* key) {
  if (!json.is_object() || !json.contains(key)) throw InputError(fmt::format("the key \"{}\" is missing", key));
  return json[key];
}

template <class T>
void need(const Json& json, const char* key, T& value) {
  const Json& found = member(json, key);
  try {
    found.get_to(value);
  } catch (const Json::exception&) {
    throw InputError(fmt::format("\"{}\" holds a wrong kind of value ({})", key, found.type_name()));
  }
}

template <class T>
void want(const Json& json, const char* key, T& value) {
  if (json.contains(key) && !json[key].is_null()) need(json, key, value);
}

const Json& array_member(const Json& json, const char* key) {
  const Json& found = member(json, key);
  if (!found.is_array()) throw InputError(fmt::format("\"{}\" is not a list", key));
  return found;
}

template <class Parse>
auto word(const Json& json, const char* key, Parse parse) {
  std::string text;
  need(json, key, text);
  const auto value = parse(text);
  if (!value) throw InputError(fmt::format("\"{}\" is not a known {}", text, key));
  return *value;
}

// Texts that are written and read as they are.
template <class T>
using Texts = std::initializer_list<std::pair<const char*, std::string T::*>>;
const Texts<Device> device_texts{{"vendor", &Device::vendor},
                                 {"type", &Device::type},
                                 {"icd", &Device::icd},
                                 {"loader", &Device::loader},
                                 {"selector", &Device::selector},
                                 {"library", &Device::library},
                                 {"library_digest", &Device::library_digest}};
const Texts<Result> rare_result_texts{{"output", &Result::output},
                                      {"repeat", &Result::repeat},
                                      {"payload", &Result::payload},
                                      {"evidence", &Result::evidence},
                                      {"case_requirement", &Result::case_requirement}};

double to_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

// The parser's memory grows with depth and with the number of values, so both are checked before it starts. Results
// spend nine bytes or more on what is counted as one here.
void refuse_costly_shapes(std::string_view text) {
  const std::size_t most_values = 100'000 + text.size() / 6;
  std::size_t values = 0;
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      if (c == '\\') ++i;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > max_json_depth) {
      throw InputError(fmt::format("nested deeper than the limit of {} levels", max_json_depth));
    } else if ((values += c == ',' ? 1 : c == '[' || c == '{' ? 4 : 0) > most_values) {
      throw InputError("not svmcheck results: it is past the limit of one value in 6 bytes");
    }
  }
}

Json parse_document(std::string_view text) {
  if (trimmed(text).empty()) throw InputError("the file is empty");
  refuse_costly_shapes(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    if (error.byte >= text.size()) throw InputError("the file is cut short: its JSON does not end");
    throw InputError(fmt::format("not valid JSON at byte {}, so not svmcheck results", error.byte));
  } catch (const Json::exception&) {
    throw InputError("a number in it is out of range");
  }
}

Requirement read_requirement(const std::string& id, const Json& json) {
  Requirement requirement{id};
  need(json, "text", requirement.text);
  want(json, "section", requirement.section);
  want(json, "link", requirement.link);
  want(json, "since", requirement.since);
  want(json, "untestable", requirement.untestable);
  want(json, "loader", requirement.loader);
  requirement.fault_class = word(json, "class", parse_class);
  return requirement;
}

Device read_device_with_results(const Json& json) {
  auto device = json.get<Device>();
  const Json& results = array_member(json, "results");
  device.results.reserve(results.size());
  std::unordered_set<std::string_view> seen;
  for (const Json& entry : results) {
    try {
      device.results.push_back(entry.get<Result>());
    } catch (const InputError& error) {
      throw InputError(fmt::format("result {} of {}: {}", device.results.size() + 1, device.name, error.what()));
    }
    if (!seen.insert(device.results.back().name).second) {
      throw InputError(fmt::format("{} has two results for {}", device.name, device.results.back().name));
    }
  }
  device.causes = read_causes(json);
  device.measurements = read_measurements(json);
  return device;
}

std::size_t result_count(const Run& run) {
  std::size_t count = run.lost_results;
  for (const Device& device : run.devices) count += device.results.size();
  return count;
}

Run read_run(const Json& json) {
  if (!json.is_object() || !json.contains("format") || !json["format"].is_number_integer() || json["format"] < 1) {
    throw InputError("not svmcheck results: it has no \"format\" number");
  }
  if (json["format"] > results_format) {
    throw InputError(fmt::format("its format {} is newer than the format {} of svmcheck {}: upgrade svmcheck",
                                 json["format"].dump(), results_format, svmcheck_version()));
  }
  Run run;
  need(json, "kind", run.kind);
  need(json, "svmcheck_version", run.version);
  need(json, "complete", run.complete);
  want(json, "subject", run.subject);
  want(json, "date", run.date);
  want(json, "label", run.label);
  want(json, "catalog", run.catalog);
  want(json, "descriptions", run.descriptions);
  want(json, "unselected", run.unselected);
  want(json, "seed", run.seed);
  want(json, "selection", run.selection);
  want(json, "host", run.host);
  want(json, "notes", run.notes);
  want(json, "seconds", run.seconds);
  want(json, "worker_seconds", run.worker_seconds);
  want(json, "driver_seconds", run.driver_seconds);
  for (const auto& [id, entry] : member(json, "requirements").items()) {
    run.requirements.emplace(id, read_requirement(id, entry));
  }
  for (const Json& entry : array_member(json, "devices")) run.devices.push_back(read_device_with_results(entry));
  std::size_t written = 0;
  want(json, "result_count", written);
  run.lost_results = written - std::min(written, result_count(run));
  return run;
}

// An object's text without its closing brace, for members that are written a line at a time.
std::string left_open(const Json& object) {
  std::string text = json_text(object);
  text.pop_back();
  return text;
}

}  // namespace

void to_json(Json& json, const Requirement& requirement) {
  json = {{"text", requirement.text},
          {"section", requirement.section},
          {"link", requirement.link},
          {"since", requirement.since},
          {"class", name_of(requirement.fault_class)}};
  if (!requirement.untestable.empty()) json["untestable"] = requirement.untestable;
  if (requirement.loader) json["loader"] = true;
}

void to_json(Json& json, const CaseInfo& info) {
  json = {{"case", info.name}, {"requirement", info.requirement}, {"kind", info.kind}};
  if (!info.input.empty()) json["input"] = info.input;
  if (!info.treatment.empty()) json["treatment"] = info.treatment;
}

void from_json(const Json& json, CaseInfo& info) {
  need(json, "case", info.name);
  need(json, "requirement", info.requirement);
  need(json, "kind", info.kind);
  want(json, "input", info.input);
  want(json, "treatment", info.treatment);
}

void to_json(Json& json, const Result& result) {
  json = Json::object();
  json["case"] = result.name;
  json["status"] = name_of(result.status);
  json["class"] = name_of(result.fault_class);
  json["requirement"] = result.requirement;
  json["kind"] = result.kind;
  json["call"] = result.call;
  json["message"] = result.message;
  json["seconds"] = to_microseconds(result.seconds);
  for (const auto& [key, text] : rare_result_texts) {
    if (!(result.*text).empty()) json[key] = result.*text;
  }
  if (result.loader) json["loader"] = true;
  if (result.refused) json["refused"] = true;
  if (result.first_status) json["first_status"] = name_of(*result.first_status);
  if (!result.after.empty()) json["after"] = result.after;
  if (const auto& bytes = result.bytes) {
    json["bytes"] = {{"offset", bytes->offset}, {"expected", bytes->expected}, {"got", bytes->got}};
  }
}

void from_json(const Json& json, Result& result) {
  need(json, "case", result.name);
  result.status = word(json, "status", parse_status);
  result.fault_class = word(json, "class", parse_class);
  need(json, "requirement", result.requirement);
  want(json, "kind", result.kind);
  want(json, "loader", result.loader);
  want(json, "call", result.call);
  want(json, "message", result.message);
  for (const auto& [key, text] : rare_result_texts) want(json, key, result.*text);
  want(json, "refused", result.refused);
  want(json, "after", result.after);
  want(json, "seconds", result.seconds);
  if (json.contains("first_status")) result.first_status = word(json, "first_status", parse_status);
  // svmcheck 0.1.0 told only in words what a warning stands for.
  if (result.status == Status::warn && !result.first_status && !result.message.starts_with("Not tested"))
    result.first_status = result.message.starts_with("The process ") ? Status::crash : Status::fail;
  if (json.contains("bytes")) {
    ByteDifference& bytes = result.bytes.emplace();
    need(json["bytes"], "offset", bytes.offset);
    need(json["bytes"], "expected", bytes.expected);
    need(json["bytes"], "got", bytes.got);
  }
}

void to_json(Json& json, const Selection& selection) {
  json = {{"filters", selection.filters}, {"excludes", selection.excludes},
          {"devices", selection.devices}, {"shard", fmt::format("{}/{}", selection.shard.index, selection.shard.count)},
          {"large", selection.large},     {"shuffle", selection.shuffle}};
  if (!selection.parts.empty()) json["parts"] = selection.parts;
  if (!selection.uses.empty()) json["uses"] = selection.uses;
  if (!selection.own_cases.folder.empty()) json["cases"] = selection.own_cases.folder;
}

void from_json(const Json& json, Selection& selection) {
  if (!json.is_object()) throw InputError("\"selection\" is not an object");
  std::string shard = "1/1";
  want(json, "filters", selection.filters);
  want(json, "excludes", selection.excludes);
  want(json, "devices", selection.devices);
  want(json, "shard", shard);
  want(json, "large", selection.large);
  want(json, "shuffle", selection.shuffle);
  want(json, "parts", selection.parts);
  want(json, "uses", selection.uses);
  want(json, "cases", selection.own_cases.folder);
  selection.shard = parse_shard(shard);
}

void to_json(Json& json, const Device& device) {
  json = {{"name", device.name},         {"platform", device.platform}, {"driver_version", device.driver_version},
          {"position", device.position}, {"layers", device.layers},     {"capabilities", Json::object()}};
  for (const auto& [key, text] : device_texts) json[key] = device.*text;
  for (const auto& [key, value] : device.capabilities) {
    json["capabilities"][key] = std::visit([](const auto& held) { return Json(held); }, value);
  }
}

void from_json(const Json& json, Device& device) {
  need(json, "name", device.name);
  need(json, "platform", device.platform);
  need(json, "driver_version", device.driver_version);
  for (const auto& [key, text] : device_texts) want(json, key, device.*text);
  want(json, "layers", device.layers);
  want(json, "position", device.position);
  const Json& capabilities = member(json, "capabilities");
  if (!capabilities.is_object()) throw InputError("\"capabilities\" is not an object");
  for (const auto& [key, value] : capabilities.items()) {
    Capability& capability = device.capabilities[key];
    if (value.is_boolean()) {
      capability = value.get<bool>();
    } else if (value.is_number_unsigned()) {
      capability = value.get<std::uint64_t>();
    } else if (value.is_string()) {
      capability = value.get<std::string>();
    } else {
      need(capabilities, key.c_str(), capability.emplace<std::vector<std::string>>());
    }
  }
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// A line for each requirement and result keeps the file fit for diff and grep, and needs no tree of the whole.
std::string results_json(const Run& run, Json (*derived)(const Device&)) {
  std::string text = left_open({{"format", results_format},
                                {"kind", run.kind},
                                {"svmcheck_version", run.version},
                                {"subject", run.subject},
                                {"date", run.date},
                                {"label", run.label},
                                {"catalog", run.catalog},
                                {"complete", run.complete},
                                {"result_count", result_count(run)},
                                {"unselected", run.unselected},
                                {"seed", run.seed},
                                {"selection", run.selection},
                                {"host", run.host},
                                {"notes", run.notes},
                                {"seconds", to_microseconds(run.seconds)},
                                {"worker_seconds", to_microseconds(run.worker_seconds)},
                                {"driver_seconds", to_microseconds(run.driver_seconds)}});
  const auto next_line = [&text] { text += text.back() == '{' || text.back() == '[' ? "\n" : ",\n"; };
  text += ",\n\"requirements\":{";
  for (const auto& [id, requirement] : run.requirements) {
    next_line();
    text += json_text(id) + ":" + json_text(requirement);
  }
  text += "},\n\"descriptions\":{";
  for (const auto& [id, sentence] : descriptions_for(run)) {
    next_line();
    text += json_text(id) + ":" + json_text(sentence);
  }
  text += "},\n\"devices\":[";
  for (const Device& device : run.devices) {
    Json head = device;
    if (derived != nullptr) head.update(derived(device));
    next_line();
    text += left_open(head) + measurement_members(device) + cause_members(device) + ",\"results\":[";
    for (const Result& result : device.results) {
      next_line();
      text += json_text(result);
    }
    text += "]}";
  }
  return text + "]}\n";
}

Run parse_results(std::string_view text, const std::string& source) {
  try {
    return read_run(parse_document(text));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source, error.what()));
  }
}

std::filesystem::path results_file(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::is_directory(path, unreadable) ? path / "results.json" : path;
}

Run load_results(const std::filesystem::path& path) {
  const std::filesystem::path file = results_file(path);
  return parse_results_file(os::read_file(file), file);
}

Run parse_results_file(std::string_view text, const std::filesystem::path& file) {
  Run run = parse_results(text, file.string());
  std::error_code unreadable;
  const std::filesystem::path real = std::filesystem::canonical(file, unreadable);
  for (const std::filesystem::path& place : {file, real}) {
    const std::filesystem::path marker = place.parent_path() / unfinished_marker;
    if (place.filename() != "results.json" || !std::filesystem::exists(marker, unreadable)) continue;
    run.complete = false;
    run.notes.push_back(
        fmt::format("{} is from an earlier run: a later command in its folder failed or has not ended. To use it "
                    "anyway, delete {}.",
                    file.string(), marker.string()));
    break;
  }
  return run;
}

std::optional<Run> peek_results(std::string_view text) {
  const std::string_view head = text.substr(0, text.find(",\n\"requirements\":{"));
  try {
    return parse_results(std::string(head) + R"(,"requirements":{},"devices":[]})", "");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace svmcheck
