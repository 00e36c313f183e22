#include "reports/html/data.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "harness/results/json.hpp"
#include "harness/results/known_cases.hpp"
#include "harness/results/uses.hpp"
#include "harness/text/text.hpp"
#include "reports/cause_list.hpp"
#include "reports/costs/brief.hpp"
#include "reports/html/assessment.hpp"
#include "reports/html/notices.hpp"
#include "reports/html/outcome.hpp"
#include "reports/porting.hpp"

namespace svmcheck::html {
namespace {

// Holds each value once. Most results of most devices are the same few, which is what keeps the page small.
class ValueTable {
 public:
  std::size_t place_of(Json value) {
    const auto [found, added] = places_.emplace(json_text(value), values_.size());
    if (added) values_.push_back(std::move(value));
    return found->second;
  }
  Json take() { return std::move(values_); }

 private:
  std::unordered_map<std::string, std::size_t> places_;
  Json values_ = Json::array();
};

class DataWriter {
 public:
  explicit DataWriter(const std::vector<Column>& columns) : columns_(columns) {
    // Later columns win, so that a case is described as its newest run has it.
    for (const Column& column : columns) {
      for (const Result& result : column.device->results) by_name_[result.name] = {column.run, &result};
    }
    for (auto& [name, known] : by_name_) cases_.emplace(name, &known);
    std::size_t row = 0;
    for (auto& [name, known] : cases_) known->row = row++;
  }

  Json write(const Verdict* verdict) {
    Json data{{"cases", Json::array()},
              {"columns", Json::array()},
              {"beside_svm", Json::array()},
              {"requirements", Json::object()},
              {"descriptions", Json::object()}};
    for (const auto& [name, known] : cases_) {
      const Result& model = *known->model;
      data["cases"].push_back(Json::array({text(name), text(known->requirement()), text(kind_key(model.kind)),
                                           needs_place(needs_of(*known->run, model))}));
      if (model.kind.empty() && !can_touch_svm(*known->run, model)) data["beside_svm"].push_back(known->row);
    }
    std::map<std::string_view, const Requirement*> requirements;
    const Run* described = nullptr;
    for (const Column& column : columns_) {
      data["columns"].push_back(column_json(column));
      if (std::exchange(described, column.run) == column.run) continue;
      for (const auto& [id, requirement] : column.run->requirements) requirements[id] = &requirement;
      for (const auto& [id, sentence] : descriptions_for(*column.run))
        data["descriptions"][printable(id)] = one_line(sentence);
    }
    for (const auto& [id, requirement] : requirements) data["requirements"][printable(id)] = *requirement;
    data["upgrades"] = upgrades_json(verdict);
    data["needs"] = needs_.take();
    data["cells"] = cells_.take();
    data["texts"] = texts_.take();
    return data;
  }

 private:
  struct KnownCase {
    const Run* run = nullptr;
    const Result* model = nullptr;
    std::size_t row = 0;
    // Its last cell that holds nothing of a column's own. The next column's is nearly always the same.
    const Reading* plain = nullptr;
    std::size_t plain_cell = 0;

    const std::string& requirement() const {
      return model->case_requirement.empty() ? model->requirement : model->case_requirement;
    }
  };

  std::size_t text(std::string_view raw) { return texts_.place_of(printable(raw)); }

  std::size_t needs_place(const Needs& needs) {
    return needs_.place_of({{"valid", needs.valid_program}, {"uses", needs.uses}});
  }

  // Leaves out a name that no column has.
  Json rows_of(const std::vector<std::string>& names) const {
    Json rows = Json::array();
    for (const std::string& name : names) {
      if (const auto found = by_name_.find(name); found != by_name_.end()) rows.push_back(found->second.row);
    }
    return rows;
  }

  Json cell_json(const Column& column, const Reading& reading, const KnownCase& known,
                 const std::string& command_start) {
    const Result& result = *reading.result;
    Json cell{{"status", name_of(result.status)},
              {"outcome", static_cast<int>(reading.outcome)},
              {"class", name_of(result.fault_class)}};
    if (!reading.valid_program) cell["invalid"] = true;
    if (!result.message.empty()) cell["message"] = text(result.message);
    if (!result.output.empty()) cell["output"] = text(result.output);
    if (!result.call.empty()) cell["call"] = one_line(result.call);
    if (!result.after.empty()) cell["after"] = result.after;
    if (result.requirement != known.requirement()) cell["requirement"] = printable(result.requirement);
    if (const auto& bytes = result.bytes)
      cell["bytes"] = {{"offset", bytes->offset}, {"expected", bytes->expected}, {"got", bytes->got}};
    const std::string command = printable(repeat_command(*column.run, *column.device, result));
    if (command != command_start + result.name) cell["command"] = command;
    if (is_failure(result.status)) {
      const std::string repro = repro_command(*column.run, *column.device, result);
      if (!repro.empty()) cell["repro"] = text(repro);
    }
    return cell;
  }

  std::size_t cell_place(const Column& column, const Reading& reading, KnownCase& known,
                         const std::string& command_start) {
    const auto shown = [](const Reading& each) {
      const Result& result = *each.result;
      return std::tie(each.outcome, each.valid_program, result.status, result.fault_class, result.message,
                      result.output, result.call, result.after, result.requirement, result.repeat);
    };
    if (known.plain != nullptr && !reading.result->bytes && shown(*known.plain) == shown(reading))
      return known.plain_cell;
    Json cell = cell_json(column, reading, known, command_start);
    const bool plain = !is_failure(reading.result->status) && !reading.result->bytes && !cell.contains("command") &&
                       reading.result->repeat.empty();
    const std::size_t place = cells_.place_of(std::move(cell));
    if (plain) std::tie(known.plain, known.plain_cell) = std::pair(&reading, place);
    return place;
  }

  Json causes_json(const Device& device, bool with_files) {
    Json causes = Json::array();
    for (const Cause& cause : device.causes) {
      Json rows = rows_of(cause.cases);
      if (rows.empty()) continue;
      causes.push_back({{"id", printable(cause.id)},
                        {"title", one_line(cause.title)},
                        {"valid", cause.valid_program},
                        {"cases", std::move(rows)},
                        {"workaround", one_line(cause.workaround)},
                        {"reproducer", text(with_files ? cause.reproducer : "")},
                        {"no_reproducer", one_line(cause.no_reproducer)}});
    }
    return causes;
  }

  Json porting_json(const Column& column) const {
    Json porting = Json::array();
    for (const PortingRow& row : porting_table(*column.device)) {
      Json cautions = Json::array();
      for (const std::string& caution : row.cautions) {
        const auto counts = row.counted_cases.find(caution);
        cautions.push_back(
            Json::array({caution, counts != row.counted_cases.end() ? rows_of(counts->second) : Json::array()}));
      }
      porting.push_back({{"cuda", row.cuda},
                         {"state", row.state},
                         {"way", row.way},
                         {"broken", row.broken},
                         {"cautions", std::move(cautions)},
                         {"costs", column.measured != nullptr ? costs_in_brief(*column.measured, row.kinds, row.copies)
                                                              : std::vector<std::string>()},
                         {"scenario", row.scenario}});
    }
    return porting;
  }

  Json column_json(const Column& column) {
    const Run& run = *column.run;
    const Device& device = *column.device;
    std::string command_start = printable(repeat_command(run, device, {.name = "x"}));
    command_start.pop_back();
    std::vector<std::int64_t> cells(cases_.size(), -1);
    for (const Reading& reading : column.readings) {
      KnownCase& known = by_name_.at(reading.result->name);
      cells[known.row] = cell_place(column, reading, known, command_start);
    }
    return {{"device", device},
            {"version", one_line(device.driver_version)},
            {"tag", column.tag},
            {"family", column.family},
            {"host", run.host},
            {"run",
             {{"svmcheck", one_line(run.version)},
              {"command", one_line(run.kind + run.selection.arguments())},
              {"seed", std::to_string(run.seed)},
              {"date", one_line(run.date)},
              {"label", one_line(run.label)}}},
            {"complete", run.complete},
            {"partial", run.selection.is_partial() || run.kind != "run"},
            {"command", command_start},
            {"uses", run.selection.uses},
            {"causes", causes_json(device, true)},
            {"porting", porting_json(column)},
            {"cells", cells}};
  }

  // `places` holds the column of each device that was judged.
  Json upgrade_json(const Run& run, const Verdict& verdict, const std::vector<std::size_t>& places, Json older_column) {
    Json changes = Json::array();
    for (const Change& change : verdict.changes) {
      Json cases = Json::array();
      for (const ChangedCase& each : change.cases)
        cases.push_back(
            Json::array({text(each.name), text(each.before), text(each.now), needs_place(needs_of(each.name))}));
      changes.push_back({{"kind", name_of(change.kind)},
                         {"column", change.device ? Json(places.at(*change.device)) : Json()},
                         {"subject", one_line(change.subject)},
                         {"stops", change.stops},
                         {"cases", std::move(cases)}});
    }
    Json devices = Json::array();
    for (std::size_t i = 0; i < places.size(); ++i) {
      Json known = Json::array();
      for (const std::string& name : verdict.known_failures.at(i)) known.push_back(text(name));
      const std::optional<Device>& earlier = verdict.earlier.at(i);
      devices.push_back({{"column", places[i]},
                         {"was", earlier ? earlier->title() : ""},
                         {"known", std::move(known)},
                         {"causes", earlier && older_column.is_null() ? causes_json(*earlier, false) : Json::array()}});
    }
    return {{"headline", one_line(headline_of(verdict, list_by_cause(run, verdict)))},
            {"tone", tone_of(verdict.code)},
            {"no_verdict", verdict.no_verdict.empty() ? "" : one_line(verdict.no_verdict.front())},
            {"devices", std::move(devices)},
            {"older", std::move(older_column)},
            {"changes", std::move(changes)}};
  }

  Json upgrades_json(const Verdict* verdict) {
    Json upgrades = Json::array();
    if (verdict != nullptr && !verdict->baseline.empty() && !columns_.empty()) {
      std::vector<std::size_t> places(columns_.size());
      for (std::size_t i = 0; i < columns_.size(); ++i)
        places.at(columns_[i].device - columns_[i].run->devices.data()) = i;
      upgrades.push_back(upgrade_json(*columns_.front().run, *verdict, places, nullptr));
      return upgrades;
    }
    for (std::size_t i = 1; i < columns_.size(); ++i) {
      if (const auto step = judge_upgrade(columns_[i - 1], columns_[i]))
        upgrades.push_back(upgrade_json(step->run, step->verdict, {i}, i - 1));
    }
    return upgrades;
  }

  const std::vector<Column>& columns_;
  std::unordered_map<std::string_view, KnownCase> by_name_;
  std::map<std::string_view, KnownCase*> cases_;
  ValueTable texts_;
  ValueTable cells_;
  ValueTable needs_;
};

}  // namespace

std::string page_data(const std::vector<Column>& columns, const std::vector<KindGroup>& groups,
                      const Verdict* verdict) {
  Json data = DataWriter(columns).write(verdict);
  for (const Look& look : looks)
    data["looks"].push_back({{"key", look.key}, {"symbol", look.symbol}, {"tone", look.tone}, {"word", look.word}});
  data["words"] = Json::array();
  for (const UseWord& word : built_in_catalog().use_words) {
    data["words"].push_back({{"name", word.name},
                             {"title", word.title},
                             {"kind", word.is_kind},
                             {"claim", word.claim},
                             {"means", word.means}});
  }
  for (const KindGroup& group : groups) {
    for (const KindRow& row : group.rows)
      data["kinds"].push_back(Json::array({printable(kind_key(row.kind)), one_line(row.title)}));
  }
  // Only a "<" can end a script element or open a comment in it.
  std::string safe;
  for (const char c : json_text(data)) {
    if (c == '<') {
      safe += "\\u003c";
    } else {
      safe += c;
    }
  }
  return safe;
}

}  // namespace svmcheck::html
