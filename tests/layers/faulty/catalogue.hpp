// The bugs that the layer can play, by family.
#pragma once

#include <cstddef>
#include <span>

namespace faulty {

enum class BugClass { data, ordering, query, error_code };
using enum BugClass;

struct Bug {
  const char* name;
  BugClass bug_class;
  const char* description;
  void (*install)();
};

constexpr size_t KiB = 1024;
constexpr size_t MiB = 1024 * KiB;
constexpr size_t cache_line = 64;
constexpr size_t page = 4 * KiB;

std::span<const Bug> atomic_bugs();
std::span<const Bug> buffer_object_bugs();
std::span<const Bug> error_code_bugs();
std::span<const Bug> exec_info_bugs();
std::span<const Bug> extension_bugs();
std::span<const Bug> image_bugs();
std::span<const Bug> launch_bugs();
std::span<const Bug> map_bugs();
std::span<const Bug> ordering_bugs();
std::span<const Bug> query_bugs();
std::span<const Bug> svm_bugs();
std::span<const Bug> transfer_bugs();

// Bugs that need a history, by the mechanism that goes wrong.
namespace history {
std::span<const Bug> staging_bugs();
std::span<const Bug> dirty_bugs();
std::span<const Bug> cache_bugs();
std::span<const Bug> residency_bugs();
std::span<const Bug> deferred_bugs();
std::span<const Bug> neighbour_bugs();
std::span<const Bug> lifetime_bugs();
std::span<const Bug> control_bugs();
}  // namespace history

}  // namespace faulty
