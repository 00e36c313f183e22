// A kernel object, its arguments and its exec info.
#pragma once

#include <array>

#include "harness/memory/kind.hpp"

namespace svmcheck {

class Memory;

// An argument that is an address inside `memory`, set with the kind's call for pointers.
struct PointerInto {
  const Memory& memory;
  std::size_t offset = 0;
};

// The list of a set of exec info. A device address has 64 bits, whatever the size of the host's pointers.
std::vector<Byte> exec_info_list(cl_kernel_exec_info set, const std::vector<const void*>& pointers);

class Launch {
 public:
  Launch(const cl::Context& context, cl::Kernel kernel) : context_(context), kernel_(std::move(kernel)) {}

  cl_kernel get() const { return kernel_.get(); }
  cl::Kernel clone() const;

  // Sets the arguments from the first on.
  template <class... Arguments>
  Launch& with(const Arguments&... arguments) {
    cl_uint index = 0;
    (set(index++, arguments), ...);
    return *this;
  }
  void set(cl_uint index, const Memory& memory);
  void set(cl_uint index, const PointerInto& pointer);
  void set(cl_uint index, cl_mem buffer);
  // Every scalar argument of svmcheck's kernels has 32 bits.
  void set(cl_uint index, cl_uint value);

  // Declares memory that is not an argument, each kind in its own set.
  Launch& declare(const std::vector<Memory*>& memories);
  // Declares it in every way there is, for a case that is about something other than the declaring.
  Launch& reach(const std::vector<Memory*>& memories);
  // The driver is given a copy of the list, which is spoiled once the call returns. Only one scenario asks for a
  // list that ends at an inaccessible page: a driver that reads too far would otherwise crash in hundreds of cases,
  // and hide whatever else they could find.
  enum class List { padded, exact };
  cl::Outcome declare_pointers(cl_kernel_exec_info set, const std::vector<const void*>& pointers,
                               List form = List::padded);
  cl::Outcome set_flag(cl_kernel_exec_info flag, cl_bool value);

  // At least `items` work-items: the kernels ignore those beyond their count.
  cl::Outcome try_run(cl::On on, std::size_t items);
  const char* run(cl::On on, std::size_t items) { return check(try_run(on, items)); }
  const char* run_grid(cl::On on, cl_uint dimensions, std::array<std::size_t, 3> items);

 private:
  cl::Outcome enqueue(cl::On on, cl_uint dimensions, std::array<std::size_t, 3> items);

  const cl::Context& context_;
  cl::Kernel kernel_;
  std::size_t group_size_ = 0;
  std::array<char, 56> name_{};
  std::vector<HostBlock> spoiled_lists_;
};

}  // namespace svmcheck
