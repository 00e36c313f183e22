// Several names for the same bytes, and every way to write or read them through one of the names.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "suites/exec_info/indirect.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {

class Aliases;

// One name: `range` of the bytes that all of them share.
struct View {
  const char* name;
  Range range;
  cl_mem_flags flags;
  std::unique_ptr<Traffic>* traffic;

  Memory& memory() const { return (*traffic)->memory(); }
};

struct Access {
  std::string name;
  bool writes;
  unsigned traits;       // That it needs of a kind.
  cl_mem_flags barring;  // The flags that forbid it.
  std::function<void(Aliases& aliases, const View& view, cl::On on, Range range)> run;
  // Drivers are known to crash when it goes through a sub-buffer, so one scenario alone has it do that.
  bool delicate = false;

  bool fits(const View& view) const;
};

const std::vector<Access>& all_accesses();
const Access& access_named(std::string_view name);

struct Touch {
  const Access* access;
  const View* view;

  std::string words() const;
};

class Aliases {
 public:
  // At first there is one view, of the whole, in the case's kind.
  explicit Aliases(Case& test, cl_mem_flags flags = 0);

  const View& whole() const { return views_.front(); }
  // The bytes that every view has, and a range around them.
  Range core() const { return {2 * unit_, unit_}; }
  Range around_core() const { return {unit_, 3 * unit_}; }

  // A sub-buffer; of SVM, through a buffer over it, which is a view too.
  const View& add_view(const char* name, Range range, cl_mem_flags flags = 0);
  // A small view and a larger one that overlaps it, where the kind has views.
  void add_usual_views();
  // Releases the view that was added last.
  void drop_view();

  // Each pair of an access and a view that allows it.
  std::vector<Touch> touches(bool writing) const;
  // From here on, those include a delicate access through a sub-buffer.
  void dare() { daring_ = true; }
  // `range` counts from the start of the whole, and is cut to the view. Every view learns of a change.
  void run(const Touch& touch, cl::On on, Range range);
  void run(const Touch& touch, cl::On on) { run(touch, on, touch.view->range); }
  Range some_of_core();
  // Whether a look has left its bytes on the device, where only settle() checks them.
  bool must_settle() const;
  // Finishes the queue, and checks all that was read.
  void settle(cl_command_queue queue);

 private:
  friend const std::vector<Access>& all_accesses();

  const View& adopt(const char* name, Range range, cl_mem_flags flags, cl_mem buffer);
  // No argument goes from a pointer to a buffer: a driver is known to refuse that, and `caches` tries it.
  Launch& kernel(const char* name, const Memory& from, const Memory& to);
  void carry(cl::On on, const Memory& from, std::size_t offset, Memory& to, Range range, bool as_task = false);
  // Room in `seen_` for a reading.
  Range next_place(std::size_t size);

  Case& test_;
  std::size_t unit_;
  std::list<View> views_;
  const View* parent_ = nullptr;
  Memory &donor_, &seen_;
  std::map<std::tuple<std::string, bool, bool>, Launch*> kernels_;
  std::size_t seen_so_far_ = 0;
  bool daring_ = false;
  std::optional<Indirect> pointing_, changing_;
  Launch *follow_pointing_ = nullptr, *follow_changing_ = nullptr;
};

}  // namespace svmcheck
