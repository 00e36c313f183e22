#include "harness/results/json.hpp"

#include "harness/os/files.hpp"
#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

std::string why_not_results(const std::string& text) {
  return refusal([&] { parse_results(text, "file"); });
}

std::string sample_json(const std::string& from = "", const std::string& to = "") {
  std::string text = results_json(run_with({outcome("map.a", fail), outcome("map.b")}));
  return text.replace(text.find(from), from.size(), to);
}

TEST(JsonProperty, ReadsBackWhatItWrote) {
  for_seeds(50, [](Dice& dice) {
    Results run = dice.run();
    run.seed = UINT64_MAX;
    run.selection = {.filters = {"map.*"}, .shard = {2, 3}, .shuffle = true};
    Result& result = run.devices[0].results[0];
    result.message = dice.text("a\"\\\n[{\x01", 80);
    result.bytes = {7, "00 01", "00 02"};
    result.after = {"map.b"};
    const Results read = parse_results(results_json(run), "file");
    EXPECT_EQ(read.devices[0].results[0].message, result.message);
    EXPECT_EQ(read.seed, run.seed);
    EXPECT_EQ(results_json(read), results_json(run));
  });
}

TEST(Json, ReplacesBytesThatAreNotUtf8) {
  EXPECT_EQ(parse_results(results_json(run_on({device_with({}, "a\xff")})), "file").devices[0].name, "a\xef\xbf\xbd");
}

TEST(Json, SaysThatAFileIsCutWhereverItIsCut) {
  const std::string text = sample_json();
  for (std::size_t size = 1; size + 1 < text.size(); size += 7) {
    EXPECT_EQ(why_not_results(text.substr(0, size)), "file: the file is cut short: its JSON does not end");
  }
}

TEST(Json, NamesWhatIsWrongWithAFile) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"", "the file is empty"},
      {"<testsuites/>", "not valid JSON at byte 1"},
      {R"({"tests": []})", "not svmcheck results"},
      {"[1]", "not svmcheck results"},
      {R"({"format": 2})", "format 2 is newer"},
      {R"({"format": 1e999})", "out of range"},
      {sample_json("\"complete\":true,", ""), "\"complete\" is missing"},
      {sample_json("\"complete\":true", "\"complete\":\"no\""), "\"complete\" holds a wrong kind of value"},
      {sample_json("\"fail\"", "\"failed\""), "result 1 of chip: \"failed\" is not a known status"},
      {sample_json("\"case\":\"map.b\"", "\"case\":\"map.a\""), "two results for map.a"},
      {sample_json("\"results\":[", "\"results\":[[],"), "result 1 of chip: the key \"case\" is missing"},
      {sample_json("\"case\":\"map.b\"", "\"case\":{\"a\":[]}"), "result 2 of chip: \"case\" holds a wrong kind"},
      {sample_json("\"results\":[", "\"results\":7,\"other\":["), "\"results\" is not a list"},
      {R"(["\\",)" + std::string(100, '['), "nested deeper than the limit of 32"},
      {std::string(1'000'000, '['), "nested deeper than the limit of 32"},
  };
  for (const auto& [text, message] : rows) EXPECT_TRUE(holds(why_not_results(text), message));
}

TEST(Json, PassesOverKeysThatItDoesNotKnow) {
  EXPECT_EQ(parse_results(sample_json("{", R"({"later":{"a":[1]},)"), "file").devices.size(), 1U);
  for (const char* place : {"\"case\"", "\"results\"", "\"format\""}) {
    const std::string other = R"("later":{"results":[{"case":1}],"devices":[{"results":[1]}]},)";
    EXPECT_EQ(results_json(parse_results(sample_json(place, other + place), "file")), sample_json());
  }
}

TEST(Json, RefusesAHugeFileWithoutReadingIt) {
  const ScratchFolder folder;
  os::write_file(folder.path / "results.json", "{");
  std::filesystem::resize_file(folder.path / "results.json", os::max_file_size + 1);
  EXPECT_TRUE(holds(refusal([&] { load_results(folder.path); }), "larger than the limit of 512 MiB"));
}

}  // namespace
}  // namespace svmcheck
