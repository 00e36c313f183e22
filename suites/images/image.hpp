// An image together with what it must hold, as Memory is for other memory. An image over a buffer keeps its expected
// pixels in that buffer's Memory, so a change through either is expected through both.
#pragma once

#include <map>

#include "harness/memory/buffer_allocation.hpp"
#include "suites/images/shape.hpp"

namespace svmcheck {

struct ImageMapping : cl::Made<void*> {
  Box box;
  Pitches pitches{0, 1};
};

class Image {
  static constexpr Placement mid_page{2048};

 public:
  // With CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR it starts with a pattern, and otherwise must first be written.
  // The host's memory is new, or else `host`.
  Image(Case& test, const ImageShape& shape, cl_mem_flags flags, std::shared_ptr<HostBlock> host = nullptr);
  Image(Case& test, const ImageShape& shape, cl_mem_flags flags, Memory& buffer);
  // Of the usual shape, for kernels to read.
  Image(Case& test, cl_mem_object_type type, cl_mem_flags flags)
      : Image(test, ImageShape{type}, CL_MEM_READ_ONLY | flags) {}
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  cl_mem get() const { return image_.get(); }
  const ImageShape& shape() const { return shape_; }
  cl_mem_flags flags() const { return flags_; }
  Box whole() const { return shape_.whole(); }
  Box inside() const { return shape_.inside(); }
  // Null unless it lies over one.
  Memory* buffer() const { return buffer_; }
  // Of the host's memory or the buffer; and there, the bytes from the first pixel of `box` to its last.
  Pitches pitches() const { return pitches_; }
  Range span(const Box& box) const;
  const std::shared_ptr<HostBlock>& host() const { return host_; }
  void release() { check(image_.reset()); }

  // Returns the source, which lives to the end of the case.
  const HostBlock& write(cl::On on, const Box& box, Padding padding = Padding::none);
  void write(cl::On on) { write(on, whole()); }
  Arrival& start_read(cl::On on, const Box& box, Padding padding = Padding::none);
  // These two have the image's own host_ptr at their other end. No command may be pending, and they block.
  void write_in_place(cl_command_queue queue, const Box& box);
  void expect_read_in_place(cl_command_queue queue, const Box& box);
  // With a new colour, of a format of unsigned integers. Unless it is placed otherwise, readable bytes follow it.
  void fill(cl::On on, const Box& box, Placement placement = mid_page);
  // With a colour of four channels, which the driver must turn into `pixel`.
  void fill(cl::On on, const Box& box, std::span<const Byte> colour, std::span<const Byte> pixel,
            Placement placement = mid_page);
  void copy_from(cl::On on, const Box& box, const Image& source, const Triple& source_origin);
  void copy_from(cl::On on, const Box& box, const Memory& source, std::size_t source_offset);
  void copy_to(cl::On on, const Box& box, Memory& destination, std::size_t offset) const;
  void migrate(cl::On on, cl_mem_migration_flags flags);

  // Kernels: one that only writes the image, one that reads and writes it, and one that packs its pixels into
  // `seen`. Each is given the image once, and is then launched again and again.
  void paint(cl::On on, const Box& box) { colour_by_kernel(on, box, false); }
  void tint(cl::On on, const Box& box) { colour_by_kernel(on, box, true); }
  void scan(cl::On on, const Box& box, Memory& seen);
  // Like copy_from(), by a kernel that takes both images.
  void blit_from(cl::On on, const Box& box, Image& source, const Triple& source_origin);
  // From here on the two take turns as the argument of the same kernel objects.
  void share_kernels_of(const Image& other) { kernels_ = other.kernels_; }

  ImageMapping map(cl::On on, cl_map_flags flags, const Box& box);
  // Takes over a mapping that the case made itself.
  cl::Outcome track(const cl::Made<void*>& mapped);
  void unmap(cl::On on, const ImageMapping& mapping);
  void expect_mapped(const ImageMapping& mapping) const;
  // Gives new values to the mapped pixels, or to a part of them, whose origin counts from the image's.
  void write_mapped(const ImageMapping& mapping) { write_mapped(mapping, mapping.box); }
  void write_mapped(const ImageMapping& mapping, const Box& part);

  void expect_read_gives(cl_command_queue queue = nullptr);
  // For a check of `box`; `how` is such as "a kernel saw".
  Observation observation(const Box& box, const std::string& how) const;

 private:
  // By name, each with the image that is its first argument.
  using Kernels = std::map<std::string, std::pair<Launch*, const Image*>>;

  void create(const cl_image_desc& description, void* host_ptr);
  Pitches own_pitches() const;
  // Where `box` lies among the expected bytes, and the rectangle from there to `other`.
  Side place(const Box& box) const;
  Rectangle from_image(const Box& box, const Side& other) const;
  // The expected pixels of `box`, packed; and the same with every byte changed.
  HostBlock pixels(const Box& box) const;
  HostBlock new_pixels(const Box& box);
  void changed_by(const char* call, const Box& box, const Byte* packed);
  void expect_pixels(const Box& box, const Byte* first, Pitches pitches, const std::string& how) const;
  Launch& kernel(const std::string& verb, const Box& box);
  void colour_by_kernel(cl::On on, const Box& box, bool reads);

  Case& test_;
  cl_command_queue queue_;
  ImageShape shape_;
  cl_mem_flags flags_;
  Pitches pitches_;
  Memory* buffer_ = nullptr;
  HostBlock expected_;  // Laid out like the host's memory. Unused over a buffer.
  const char* last_call_ = "its creation";
  std::shared_ptr<HostBlock> host_;
  std::shared_ptr<Kernels> kernels_ = std::make_shared<Kernels>();
  std::vector<void*> mapped_;
  cl::Buffer image_;
};

// An image with a pattern, made with the flags of the case's kind, or over a buffer of that kind.
Image& image_of_kind(Case& test, const ImageShape& shape, cl_mem_flags flags = 0);

}  // namespace svmcheck
