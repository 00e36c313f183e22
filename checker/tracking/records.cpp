#include "checker/tracking/records.hpp"

#include <unordered_map>

#include "checker/checks/report.hpp"

namespace checker {
namespace {

// Never destroyed, like all of the layer's state: calls still arrive while the process exits.
auto& records = *new std::unordered_map<const void*, std::weak_ptr<Object>>;

}  // namespace

// The driver may have given the handle to a newer object.
Object::~Object() {
  if (const auto found = records.find(handle); found != records.end() && found->second.expired()) records.erase(found);
}

Event::~Event() {
  if (context && !context->inherited)
    Lock::afterwards([event = static_cast<cl_event>(handle)] { driver.clReleaseEvent(event); });
}

Block::~Block() {
  if (uses_host_ptr()) host_ptr_blocks().remove(on_host(), this);
  // Before the keepsakes free what they watch.
  watches.clear();
  free_watch.reset();
}

std::shared_ptr<Object> find_object(const void* handle) {
  const auto found = records.find(handle);
  return found == records.end() ? nullptr : found->second.lock();
}

std::vector<std::shared_ptr<Object>> all_objects() {
  std::vector<std::shared_ptr<Object>> objects;
  for (const auto& [handle, weak] : records) {
    if (auto object = weak.lock()) objects.push_back(std::move(object));
  }
  return objects;
}

void adopt(const std::shared_ptr<Object>& record, const char* noun, void* handle, Origin made,
           std::shared_ptr<Context> context, bool given) {
  record->noun = noun;
  record->handle = handle;
  record->made = std::move(made);
  record->context = std::move(context);
  record->references = given ? 1 : 0;
  if (given) record->self = record;
  records[handle] = record;
}

void forget(const void* handle) { records.erase(handle); }

void enter(Context& context, const Call& call) {
  if (context.several_threads || call.from_callback() || std::this_thread::get_id() == context.first_thread) return;
  context.several_threads = true;
  note_use("threads");
}

const std::shared_ptr<Block>& host_memory() {
  static const auto& block = *new std::shared_ptr<Block>(
      new Block{.storage = Storage::host, .noun = "host memory", .size = SIZE_MAX, .host_visible = true});
  return block;
}

std::map<uintptr_t, std::shared_ptr<Block>>& addressable_blocks() {
  static auto& blocks = *new std::map<uintptr_t, std::shared_ptr<Block>>;
  return blocks;
}

std::shared_ptr<Block> block_at(uintptr_t address) {
  const auto next = addressable_blocks().upper_bound(address);
  if (next == addressable_blocks().begin()) return nullptr;
  const auto& block = std::prev(next)->second;
  return address - block->address < block->size ? block : nullptr;
}

SpanIndex<Block*>& host_ptr_blocks() {
  static auto& blocks = *new SpanIndex<Block*>;
  return blocks;
}

}  // namespace checker
