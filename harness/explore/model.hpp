// Knows which steps are legal. Where the specification has two readings, it takes the one that allows less.
#pragma once

#include <array>
#include <optional>

#include "harness/explore/features.hpp"
#include "harness/explore/timeline.hpp"

namespace svmcheck::explore {

struct Illegal : std::runtime_error {
  explicit Illegal(const std::string& why, std::vector<Id> commands = {}, bool host = false)
      : std::runtime_error(why), races(std::move(commands)), by_host(host) {}

  std::vector<Id> races;  // Set when waiting for these commands would mend it.
  bool by_host;           // It is the host that has to wait.
};

// An allocation or an image, or a view of one: a sub-buffer, a buffer over SVM, or an image over a buffer.
struct Object {
  Id id = 0;
  const Kind* kind = nullptr;  // Of a view: use_host_ptr if it is over the program's memory, and else buffer.
  Mode mode = Mode::none;
  Extent extent;
  Number alignment = 1;
  bool sub_buffer = false;
  bool live = true;
  Number rows = 0, slices = 0;  // Of an image, whose extent is that of its pixels without padding.
  bool pixels = false;          // A view that is an image, whose steps are those of a buffer.

  Number size() const { return extent.end - extent.begin; }
  Number row_size() const { return size() / (rows * slices); }
};

struct Mapping {
  Id memory = 0;
  Mode mode = Mode::none;
  Extent extent;
  bool undefined = false;  // Invalidated, and not yet overwritten.
  Number queue = 0;
  Id user = 0;  // The last transfer that took the mapped bytes as its host memory.
};

struct Place {
  Id memory = 0;
  Number offset = 0;

  bool operator<(const Place& other) const { return std::pair(memory, offset) < std::pair(other.memory, other.offset); }
};

// One side of a rectangular copy, with its pitches worked out.
struct Box {
  Number start = 0, row_pitch = 0, slice_pitch = 0, length = 0;
};
Box target_box(const Step& step);
Box source_box(const Step& step);
// Of an image step: its region in the image's pixels, and in host memory. There the last row has its padding too.
Box pixel_box(const Step& step, const Object& image);
Box host_box(const Step& step);

class Model {
 public:
  explicit Model(const Features& features, Number threads = 1) : features_(features), threads_(threads) {}

  // Throws Illegal, and is then unchanged.
  void apply(const Step& step);

  const Timeline& timeline() const { return timeline_; }
  const std::map<Id, Object>& objects() const { return objects_; }
  const std::map<Id, Mapping>& mappings() const { return mappings_; }
  const std::map<Place, Place>& links() const { return links_; }
  // The places that a chase from `head` passes, `head` first; it ends early where there is no link.
  std::vector<Place> path(Place head, Number hops) const;
  bool reaches(Number kernel, Id memory) const;
  bool has_chaser(Number kernel) const { return chasers_.at(kernel).has_value(); }
  bool has_two_devices() const { return context_ == Mode::two_devices; }
  Number threads() const { return threads_; }

 private:
  // A kernel object of `chase`.
  struct Chaser {
    std::map<cl_kernel_exec_info, std::vector<Id>> sets;  // By Kind::declared_by.
    std::set<const Kind*> allowed;
    Id argument = 0;
    bool system_forbidden = false;

    bool lists(Id memory) const;
  };

  const Object& object(Id id) const;
  bool is_image(Id id) const { return objects_.contains(id) && objects_.at(id).kind == &image_kind; }
  const Object& image(Id id) const;
  bool has_had_view(Id id) const;
  Access use(const Object& memory, Number offset, Number size, bool writes) const;
  Access use_in_kernel(const Object& memory, Number offset, Number size, bool reads, bool writes) const;
  bool meets(Hazard hazard, const Step& step) const;
  void require_open_latch() const;
  void require_room(Number size) const;
  void on_host(const Access& access) const;
  void await_mapping(Id id) const;
  void enqueue(const Step& step, std::vector<Access> accesses, bool blocking, Id also_needs = 0);
  void forget_links(const Extent& extent);

  void change_context(const Step& step);
  void allocate(const Step& step);
  void make_view(const Step& step);
  void release(const Step& step);
  void hand_over_or_migrate(const Step& step);
  void discard(const Step& step);
  void copy(const Step& step);
  void copy_through_map(const Step& step);
  void fill(const Step& step);
  void map(const Step& step);
  void unmap(const Step& step);
  void touch(const Step& step);
  void check(const Step& step);
  void require_fit_for_pixels(const Step& step) const;
  void make_image(const Step& step);
  void copy_image(const Step& step);
  void map_image(const Step& step);
  void mix(const Step& step);
  void sum_records(const Step& step);
  void update_atomically(const Step& step);
  void link(const Step& step);
  void declare(const Step& step);
  void clone(const Step& step);
  void chase(const Step& step);
  void synchronize(const Step& step);

  Features features_;
  Number threads_;
  std::optional<Mode> context_;  // Empty until the sequence leaves the first.
  Timeline timeline_;
  std::map<Id, Object> objects_;
  std::map<Id, Mapping> mappings_;
  std::map<Place, Place> links_;
  std::array<std::optional<Chaser>, kernel_slots> chasers_;
  Id last_id_ = 0;
  Number steps_ = 0;
  Number allocated_ = 0;
};

// Why the sequence may not run on such a device, naming the step; empty when it may.
std::string objection_to(const Sequence& sequence, const Features& features);

// Applies `step` and appends it to `steps`. Where it would race, a command gets more events to wait for, and the host
// a wait with the label before the step's. False when the step cannot be made legal.
bool append_in_order(Model& model, std::vector<Step>& steps, Step step);

}  // namespace svmcheck::explore
