// Linear transfers and copies, in one form for buffers, SVM and USM.
#pragma once

#include <optional>

#include "harness/cl/api.hpp"

namespace svmcheck::remedies {

// Whose calls take a piece of memory.
enum class Calls { buffer, svm, usm };

struct Place {
  cl_mem buffer = nullptr;
  std::uint64_t at = 0;  // An offset into the buffer, or without one an address.

  Place operator+(std::uint64_t bytes) const { return {buffer, at + bytes}; }
  void* address() const { return cl::from_number<void*>(at); }
};

struct Move {
  Calls calls = Calls::buffer;
  Place from;
  Place to;
  std::size_t size = 0;

  cl::Outcome enqueue(const cl::On& on) const;
};

// Empty for any other call.
std::optional<Move> move_of(const cl::Call& call);
// Where and how a command is enqueued.
cl::On on_of(const cl::Call& command);

bool is_in_order(cl_command_queue queue);
cl_context context_of(cl_command_queue queue);
cl_device_id device_of(cl_command_queue queue);

}  // namespace svmcheck::remedies
