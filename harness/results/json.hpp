// results.json, and the JSON of its parts, which workers and the journal use too. docs/results.schema.json is the
// format.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "harness/results/model.hpp"

namespace svmcheck {

using Json = nlohmann::json;

inline constexpr int results_format = 1;
inline constexpr int max_json_depth = 32;
// A command keeps this file in its folder until its results are written. Results beside it are those of an earlier run.
inline constexpr const char* unfinished_marker = "unfinished";

void to_json(Json& json, const Requirement& requirement);
void to_json(Json& json, const CaseInfo& info);
void to_json(Json& json, const Result& result);
void to_json(Json& json, const Selection& selection);
// The device's identity and capabilities, without its results.
void to_json(Json& json, const Device& device);

// These throw InputError for a missing or mistyped key.
void from_json(const Json& json, CaseInfo& info);
void from_json(const Json& json, Result& result);
void from_json(const Json& json, Selection& selection);
void from_json(const Json& json, Device& device);

// One line; bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = -1);

// `derived` gives the members that a device has only for other programs to read, and that svmcheck never reads back.
std::string results_json(const Run& run, Json (*derived)(const Device&) = nullptr);
// `source` names the text in errors.
Run parse_results(std::string_view text, const std::string& source);

// `path` itself, or the results.json in it when it is a folder.
std::filesystem::path results_file(const std::filesystem::path& path);
// Results beside an unfinished_marker are incomplete.
Run load_results(const std::filesystem::path& path);
Run parse_results_file(std::string_view text, const std::filesystem::path& file);
// All but the requirements and devices, from the start of what results_json wrote; empty for any other text.
std::optional<Run> peek_results(std::string_view text);

}  // namespace svmcheck
