#include "harness/results/document.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <span>

#include "harness/results/result_json.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

// The place of the quote that closes the one at `start`, or the end of the text.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  for (std::size_t end = start; (end = text.find('"', end + 1)) != std::string_view::npos;) {
    const std::size_t backslashes = end - 1 - text.find_last_not_of('\\', end - 1);
    if (backslashes % 2 == 0) return end;
  }
  return text.size();
}

// The parser's memory grows with depth and with the number of values, so both are checked before it starts. Results
// spend nine bytes or more on what is counted as one here.
void refuse_costly_shapes(std::string_view text) {
  const std::size_t most_values = 100'000 + text.size() / 6;
  std::size_t values = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      i = end_of_string(text, i);
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > max_json_depth) {
      throw InputError(fmt::format("nested deeper than the limit of {} levels", max_json_depth));
    } else if ((values += c == ',' ? 1 : c == '[' || c == '{' ? 4 : 0) > most_values) {
      throw InputError("not svmcheck results: it is past the limit of one value in 6 bytes");
    }
  }
}

// The parser's listener.
class DocumentBuilder {
 public:
  DocumentBuilder(Json& tree, std::size_t size) : tree_(tree), size_(size) {}

  std::map<std::size_t, DeviceResults> take() { return std::move(devices_); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(Json::number_float_t value, const std::string& /*text*/) { return add(value); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }

  bool string(const std::string& value) {
    if (!is_in_result()) return add(value);
    text_.get_ref<std::string&>() = value;
    read([&] { reader_->add(result_key_, text_); });
    return true;
  }

  bool key(const std::string& key) {
    (is_in_result() ? result_key_ : key_) = key;
    if (open_.size() == 1) in_devices_ = key == "devices";
    return true;
  }

  bool start_object(std::size_t /*members*/) {
    if (results_ == nullptr || reader_ || open_.size() != results_depth) return open(Json::object());
    begin_result();
    return true;
  }

  bool start_array(std::size_t /*elements*/) {
    const bool of_device = in_devices_ && open_.size() == results_depth - 1 && open_[1]->is_array();
    if (of_device && open_.back()->is_object() && key_ == "results") {
      results_ = &(devices_[open_[1]->size() - 1] = {});
      results_->results.reserve(last_count_);
    }
    return open(Json::array());
  }

  bool end_object() {
    if (!is_in_result()) return close();
    end_result();
    return true;
  }

  bool end_array() {
    if (results_ != nullptr && open_.size() == results_depth) {
      last_count_ = results_->results.size();
      std::exchange(results_, nullptr)->results.shrink_to_fit();
    }
    return close();
  }

  bool parse_error(std::size_t byte, const std::string& /*token*/, const Json::exception& error) const {
    if (dynamic_cast<const Json::parse_error*>(&error) == nullptr) throw InputError("a number in it is out of range");
    if (byte >= size_) throw InputError("the file is cut short: its JSON does not end");
    throw InputError(fmt::format("not valid JSON at byte {}, so not svmcheck results", byte));
  }

 private:
  // The document, its devices, one of them, and its results.
  static constexpr std::size_t results_depth = 4;

  bool is_in_result() const { return reader_ && open_.size() == results_depth; }

  template <class Step>
  void read(Step step) {
    try {
      if (results_->error.empty()) step();
    } catch (const InputError& error) {
      results_->error = error.what();
    }
  }

  void begin_result() {
    if (results_->error.empty()) results_->results.emplace_back();
    reader_.emplace(results_->results.back());
  }

  void end_result() {
    read([&] { reader_->finish(); });
    reader_.reset();
  }

  Json& place_for_value() {
    if (open_.empty()) return tree_;
    if (results_ != nullptr && open_.size() == results_depth) return member_;
    return open_.back()->is_array() ? open_.back()->emplace_back() : (*open_.back())[key_];
  }

  bool end_value() {
    if (results_ == nullptr || open_.size() != results_depth) return true;
    if (reader_) {
      read([&] { reader_->add(result_key_, member_); });
    } else {
      // It is no object, so it lacks every key.
      begin_result();
      end_result();
    }
    return true;
  }

  bool add(Json value) {
    place_for_value() = std::move(value);
    return end_value();
  }

  bool open(Json empty) {
    Json& place = place_for_value();
    place = std::move(empty);
    open_.push_back(&place);
    return true;
  }

  bool close() {
    open_.pop_back();
    return end_value();
  }

  Json& tree_;
  std::size_t size_;
  std::vector<Json*> open_;
  std::string key_;
  bool in_devices_ = false;
  std::map<std::size_t, DeviceResults> devices_;
  DeviceResults* results_ = nullptr;  // Those that are being read.
  std::size_t last_count_ = 0;
  std::optional<ResultReader> reader_;
  std::string result_key_;
  Json member_;     // Of a result.
  Json text_ = "";  // The same, for a text: it keeps its memory.
};

}  // namespace

std::map<std::size_t, DeviceResults> parse_document(std::string_view text, Json& tree) {
  if (trimmed(text).empty()) throw InputError("the file is empty");
  refuse_costly_shapes(text);
  DocumentBuilder builder(tree, text.size());
  // With iterators that no other file uses, so that the linker keeps this file's optimised copy of the parser.
  const std::span<const char> bytes(text);
  Json::sax_parse(bytes.begin(), bytes.end(), &builder);
  return builder.take();
}

}  // namespace svmcheck
