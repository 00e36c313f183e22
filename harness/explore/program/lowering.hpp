// Turns steps into calls.
#pragma once

#include <algorithm>
#include <utility>

#include "harness/explore/program/arguments.hpp"

namespace svmcheck::explore {

// One end of a copy: a buffer and an offset, or a pointer.
struct End {
  const Kind* kind;
  std::string name;
  Number offset;
  bool pixels = false;

  Argument pointer() const { return variable(name, offset); }
};

// Pixels in rows and slices.
struct Pixels {
  Argument first, row_pitch, slice_pitch;
};

class Lowering {
 public:
  Program lower(const Sequence& sequence);

 private:
  // What a step needs to know, and has changed in the model by the time that it is lowered.
  struct Before {
    Mapping mapping;
    Place last;
    std::vector<Id> held;
    std::map<Id, Object> objects;
  };

  // In program.cpp.
  void lower(const Step& step, const Before& before);
  void release_all(const std::map<Id, Object>& objects);
  void finish_all();
  void change_context(const Step& step, const Before& before);
  void wind_up();

  // In commands.cpp.
  Block& block() { return program_.blocks.back(); }
  const Timeline& timeline() const { return model_.timeline(); }
  const Object& object(Id id) const { return model_.objects().at(id); }
  std::string name(Id id) const;
  End end(Id id, Number offset) const;
  Argument address(Id id, Number offset) const { return variable(named("memory", id), offset); }
  Extent extent(Id id, Number offset, Number size) const;
  static Argument expected(const Extent& extent) { return variable(named("expected", extent.root), extent.begin); }
  Argument expected(Id id, Number offset) const { return expected(extent(id, offset, 0)); }
  Argument pointers(const std::vector<Id>& ids, Number offset = 0) const;
  static Arguments events(const std::vector<Id>& ids);
  void call(std::string function, Arguments arguments);
  void assign(const char* type, const std::string& result, std::string function, Arguments arguments);
  // The call just added is what the step is about.
  void feature() { block().call = block().calls.back().function; }
  bool is_new(const std::string& variable_name, const char* release);
  Argument queue(Number index);
  Argument kernel(const char* function, Number slot);
  void flush_for(Id event, Number waiting_queue);
  void enqueue(const Step& step, const char* function, Arguments arguments, const std::string& result = "");
  void effect(const Step& step, const Extent& changed, const char* function, Arguments arguments, Number times = 1);
  void compare(const Argument& seen, const Extent& where);
  void open_latch(const std::vector<Id>& held, bool pause);

  // In memory_calls.cpp.
  void host_memory(const std::string& result, Number size, const Step& step);
  void allocate(const Step& step);
  void allocate_opaque(const Step& step);
  Argument stage(const Step& step, Number size);
  void upload(const Step& step, const End& to, Number size);
  void recycle(const std::string& block_name, Number size);
  void create_buffer(const Step& step);
  void make_view(const Step& step);
  void release(const Object& memory);
  void hand_over(const Step& step);
  void discard(Step step);
  void migrate(const Step& step);
  void map(const Step& step);
  void unmap(const Step& step, const Mapping& mapping);
  void touch(const Step& step);

  // In transfer_calls.cpp.
  void transfer(const Step& step, const End& to, const End& from, Number bytes, bool blocks);
  void copy_rectangle(const Step& step);
  void fill(const Step& step);
  void check(const Step& step);

  // In image_calls.cpp.
  static Arguments pixel_copy(const Step& step, const Pixels& to, const Pixels& from);
  static Pixels laid_out(Argument base, const Box& box);
  void transfer_pixels(const Step& step, const End& to, const End& from, Number bytes, bool blocks);
  void fill_pixels(const Step& step);
  void map_pixels(const Step& step);
  void mix_pixels(const Step& step);
  void make_image(const Step& step);
  void copy_image(const Step& step);
  void map_image(const Step& step);

  // In kernel_calls.cpp.
  void set_argument(const Step& step, const char* function, const Arguments& value);
  void set_pointer(const Step& step, const Argument& kernel, Number index, Id id, Number offset);
  void set_numbers(const Step& step, const Argument& kernel, Number index, std::initializer_list<Number> values);
  void set_memory(const Step& step, const Argument& kernel, Number index, Id id, Number offset);
  void launch(const Step& step, const Argument& kernel);
  void mix(const Step& step);
  void expect_mixed(const Step& step, const Place& place, const Argument& source);
  void sum_records(const Step& step);
  void update_atomically(const Step& step);
  void link(const Step& step);
  void expect_link(const Step& step, const Argument& target);
  void declare(const Step& step);
  void allow(const Step& step);
  void clone(const Step& step);
  void chase(const Step& step, const Place& last);

  Model model_{Features{}};
  Program program_;
  std::set<Id> awaited_;
  std::set<Number> queues_;
  std::set<Number> unflushed_;
  std::map<Id, Argument> mapped_;
  std::string latch_;
  std::string suffix_;  // Of the names of queues and kernels, once the context has changed.
  std::map<std::string, std::map<Number, Arguments>> arguments_;  // By kernel and index.
  std::map<std::string, std::string> clones_;                     // The kernel that has taken the place of another.
  std::vector<Call> held_effects_;
  std::vector<Write> held_writes_;
  std::vector<Call> releases_;
};

}  // namespace svmcheck::explore
