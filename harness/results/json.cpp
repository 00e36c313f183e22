#include "harness/results/json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "harness/os/files.hpp"
#include "harness/results/causes_json.hpp"
#include "harness/results/document.hpp"
#include "harness/results/json_members.hpp"
#include "harness/results/known_cases.hpp"
#include "harness/results/measurement_json.hpp"
#include "harness/results/result_json.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

using namespace json_members;

const Json& array_member(const Json& json, const char* key) {
  const Json& found = member(json, key);
  if (!found.is_array()) throw InputError(fmt::format("\"{}\" is not a list", key));
  return found;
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

Requirement read_requirement(const std::string& id, const Json& json) {
  Requirement requirement{id};
  need(json, "text", requirement.text);
  want(json, "section", requirement.section);
  want(json, "link", requirement.link);
  want(json, "since", requirement.since);
  want(json, "untestable", requirement.untestable);
  want(json, "loader", requirement.loader);
  requirement.fault_class = word(member(json, "class"), "class", parse_class);
  return requirement;
}

Device read_device_with_results(const Json& json, DeviceResults read) {
  auto device = json.get<Device>();
  array_member(json, "results");
  device.results = std::move(read.results);
  if (!read.error.empty())
    throw InputError(fmt::format("result {} of {}: {}", device.results.size(), device.name, read.error));
  std::unordered_set<std::string_view> seen(device.results.size());
  for (const Result& result : device.results) {
    if (!seen.insert(result.name).second)
      throw InputError(fmt::format("{} has two results for {}", device.name, result.name));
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

Run read_run(std::string_view text) {
  Json tree;
  std::map<std::size_t, DeviceResults> results = parse_document(text, tree);
  const Json& json = tree;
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
  for (const Json& entry : array_member(json, "devices"))
    run.devices.push_back(read_device_with_results(entry, std::move(results[run.devices.size()])));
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

void to_json(Json& json, const Selection& selection) {
  json = {{"filters", selection.filters}, {"excludes", selection.excludes},
          {"devices", selection.devices}, {"shard", fmt::format("{}/{}", selection.shard.index, selection.shard.count)},
          {"large", selection.large},     {"shuffle", selection.shuffle}};
  if (selection.quick) json["quick"] = true;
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
  want(json, "quick", selection.quick);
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
    return read_run(text);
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
