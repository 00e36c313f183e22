// An image of four bytes a pixel, with what it must hold.
#pragma once

#include "harness/memory/buffer_allocation.hpp"
#include "suites/rectangle.hpp"

namespace svmcheck {

// Ends the case as unsupported unless the device has images of this type, in Image::format.
void need_images(const Case& test, cl_mem_object_type type);

class Image {
 public:
  static constexpr std::size_t pixel = 4;
  static constexpr cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};

  struct Mapped : cl::Made<void*> {
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 1;
  };

  // With CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR in `flags`, the host's rows and slices are padded.
  Image(Case& test, cl_mem_object_type type, cl_mem_flags flags);
  ~Image();

  cl_mem get() const { return image_.get(); }
  // In pixels, with the index of an array where OpenCL has it.
  const Triple& extent() const { return extent_; }
  // The pixels one in from each edge, as origin and region.
  std::pair<Triple, Triple> inside() const;
  const Byte* host_address(const Triple& origin) const;
  std::size_t row_pitch() const { return row_pitch_; }
  std::size_t slice_pitch() const { return slice_pitch_; }

  Mapped map(cl::On on, cl_map_flags flags, const Triple& origin, const Triple& region);
  // Takes over a mapping that the case made itself.
  cl::Outcome track(const cl::Made<void*>& mapped);
  void unmap(cl::On on, void* mapped);
  // Gives every pixel a new value.
  void write(cl::On on);
  void expect_mapped(const Mapped& mapped, const Triple& origin, const Triple& region) const;
  void write_mapped(const Mapped& mapped, const Triple& origin, const Triple& region);
  void expect_read_gives();

 private:
  Rectangle from_mapping(const Mapped& mapped, const Triple& origin, const Triple& region) const;

  Case& test_;
  cl_command_queue queue_;
  cl_mem_object_type type_;
  Triple extent_;
  std::size_t row_pitch_;
  std::size_t slice_pitch_;
  HostBlock expected_;  // Tightly packed.
  std::shared_ptr<HostBlock> host_;
  std::vector<void*> mapped_;
  cl::Buffer image_;
};

}  // namespace svmcheck
