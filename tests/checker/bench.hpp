// A context with one queue and a few kernels, on which each habit is tried.
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace habits {

// Whole pages on any machine.
constexpr size_t count = 16384;
constexpr size_t bytes = count * sizeof(int);

// The device lacks what the habit needs.
struct Unsupported {};

// Ends the program with 2 for an error.
void must(cl_int status);
void need(bool claimed);
// Says "wrong data" unless it is right, and goes on.
void expect(bool right);
bool all_data_were_right();

// Accesses that the compiler keeps as they are.
inline int load(const int* place) { return *static_cast<const volatile int*>(place); }
inline void store(int* place, int value) { *static_cast<volatile int*>(place) = value; }

// Pages from the heap that hold ones, for free().
int* new_pages();

class Bench {
 public:
  Bench();
  ~Bench();
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  // Whether the program is to have the habit of that name; with no name, the one that is being tried.
  bool has(const std::string& habit) const { return bad_habits.contains(habit); }
  bool legal() const { return bad_habits.empty(); }

  template <class Value>
  Value claim(cl_device_info name) const {
    Value value{};
    clGetDeviceInfo(device, name, sizeof value, &value, nullptr);
    return value;
  }
  bool claims_svm(cl_device_svm_capabilities what) const {
    return (claim<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) & what) != 0;
  }
  template <class Function>
  Function usm(const char* name) const {
    void* const address = clGetExtensionFunctionAddressForPlatform(platform_, name);
    need(address != nullptr && claim<cl_bitfield>(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL) != 0);
    return reinterpret_cast<Function>(address);
  }

  cl_command_queue new_queue(cl_command_queue_properties properties = 0);
  // These hold ones.
  cl_mem buffer(cl_mem_flags flags = CL_MEM_READ_WRITE, int* host_block = nullptr);
  cl_mem image(int* host_block = nullptr);
  int* svm(cl_svm_mem_flags flags = 0);
  int* device_usm();
  cl_mem part_of(cl_mem buffer, size_t offset, size_t size);

  int* map(cl_mem memory, cl_map_flags flags, size_t size = bytes);
  void map(int* memory, cl_map_flags flags, size_t size = bytes) const;
  void unmap(cl_mem memory, int* mapped) const;
  void unmap(int* memory) const;
  void finish() const;
  void free(void* memory) const;

  int first_of(cl_mem memory) const;
  int first_of(const int* memory) const;

  // The source in bench.cpp has their names. The bench keeps them.
  cl_kernel kernel(const char* name);
  void launch(cl_kernel kernel, size_t size = count) const;
  void launch(const char* name, cl_mem memory);
  void launch(const char* name, int* memory, size_t size = count);

  std::set<std::string> bad_habits;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 private:
  template <class Result>
  Result checked(Result result) const {
    must(status_);
    return result;
  }

  cl_platform_id platform_ = nullptr;
  cl_int status_ = CL_SUCCESS;
  cl_program program_ = nullptr;
  std::map<std::string, cl_kernel> kernels_;
};

// The side of the bench's images, whose pixels are four bytes.
constexpr size_t side = 128;
constexpr size_t corner[3] = {0, 0, 0};
constexpr size_t whole_image[3] = {side, side, 1};

void fill(cl_command_queue queue, cl_mem buffer, int value, cl_event* event = nullptr);

enum Trait : unsigned {
  trapped = 1,    // found only where pages can be protected
  perturbed = 2,  // found only with perturbing
  defined = 4,    // no undefined behaviour: an error code, a leak or undefined values
  racy = 8,       // its data may be wrong even on a processor
  at_exit = 16,   // found when the process ends
};

struct Habit {
  const char* name;
  const char* check;
  void (*run)(Bench&);
  unsigned traits = 0;
};

// Habits that share a function are steps of one program, and can be had together on one allocation.
std::vector<Habit> host_habits();
std::vector<Habit> command_habits();
std::vector<Habit> process_habits();

}  // namespace habits
