#include "suites/host_ptr/image.hpp"

#include <algorithm>

namespace svmcheck {
namespace {

Triple extent_of(cl_mem_object_type type) {
  if (type == CL_MEM_OBJECT_IMAGE1D) return {21, 1, 1};
  return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? Triple{21, 9, 1} : Triple{21, 9, 5};
}

Triple in_bytes(Triple pixels) {
  pixels[0] *= Image::pixel;
  return pixels;
}

}  // namespace

void need_images(const Case& test, cl_mem_object_type type) {
  need(test.device().images, "the device does not claim images");
  need(type != CL_MEM_OBJECT_IMAGE3D || test.device().images_3d, "the device does not claim 3D images");
  need(test.device().version >= 120, "clCreateImage needs OpenCL 1.2");
  const auto ask = [&](std::vector<cl_image_format>& formats) {
    cl_uint count = 0;
    check(cl::api::clGetSupportedImageFormats(test.context().get(), CL_MEM_READ_ONLY, type, formats.size(),
                                              formats.empty() ? nullptr : formats.data(), &count));
    formats.resize(count);
  };
  std::vector<cl_image_format> formats;
  ask(formats);
  ask(formats);
  const auto is_ours = [](const cl_image_format& each) { return std::memcmp(&each, &Image::format, sizeof each) == 0; };
  need(std::ranges::any_of(formats, is_ours), "the device lists no such image of CL_RGBA and CL_UNSIGNED_INT8");
}

Image::Image(Case& test, cl_mem_object_type type, cl_mem_flags flags)
    : test_(test), queue_(test.queue()), type_(type), extent_(extent_of(type)) {
  need_images(test, type);
  const bool array_of_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  row_pitch_ = 256;
  slice_pitch_ = array_of_rows ? row_pitch_ : extent_[2] > 1 ? row_pitch_ * (extent_[1] + 2) : 0;
  expected_ = test.pattern(pixel * extent_[0] * extent_[1] * extent_[2]);
  host_ = std::make_shared<HostBlock>(test.pattern(row_pitch_ * (extent_[1] + 2) * extent_[2], Placement{page_size()}));
  copy_rectangle({in_bytes(extent_), {}, {{}, row_pitch_, array_of_rows ? 0 : slice_pitch_}}, expected_.data(),
                 host_->data());

  const bool from_host = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  cl_image_desc description{};
  description.image_type = type;
  description.image_width = extent_[0];
  description.image_height = array_of_rows ? 1 : extent_[1];
  description.image_depth = type == CL_MEM_OBJECT_IMAGE3D ? extent_[2] : 1;
  description.image_array_size = array_of_rows ? extent_[1] : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? extent_[2] : 1;
  description.image_row_pitch = from_host ? row_pitch_ : 0;
  description.image_slice_pitch = from_host ? slice_pitch_ : 0;
  image_ = cl::Buffer(check(cl::api::clCreateImage(test.context().get(), CL_MEM_READ_ONLY | flags, &format,
                                                   &description, from_host ? host_->data() : nullptr)));
  keep_until_destroyed(get(), host_);
}

Image::~Image() {
  for (void* mapped : mapped_) cl::api::clEnqueueUnmapMemObject(queue_, get(), mapped, 0, nullptr, nullptr);
  cl::api::clFinish(queue_);
}

std::pair<Triple, Triple> Image::inside() const {
  Triple origin{};
  Triple region{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    origin[axis] = extent_[axis] > 1 ? 1 : 0;
    region[axis] = extent_[axis] - 2 * origin[axis];
  }
  return {origin, region};
}

const Byte* Image::host_address(const Triple& origin) const {
  return host_->data() + origin[0] * pixel + origin[1] * row_pitch_ + origin[2] * slice_pitch_;
}

Image::Mapped Image::map(cl::On on, cl_map_flags flags, const Triple& origin, const Triple& region) {
  Mapped mapped;
  static_cast<cl::Made<void*>&>(mapped) =
      cl::api::clEnqueueMapImage(on.queue, get(), on.blocking, flags, origin.data(), region.data(), &mapped.row_pitch,
                                 &mapped.slice_pitch, SVMCHECK_EVENTS(on));
  track(mapped);
  return mapped;
}

cl::Outcome Image::track(const cl::Made<void*>& mapped) {
  if (mapped.ok() && mapped.value != nullptr) mapped_.push_back(mapped.value);
  return mapped;
}

void Image::unmap(cl::On on, void* mapped) {
  check(cl::api::clEnqueueUnmapMemObject(on.queue, get(), mapped, SVMCHECK_EVENTS(on)));
  std::erase(mapped_, mapped);
}

void Image::write(cl::On on) {
  alter(expected_, test_.random().next());
  const HostBlock& source = test_.keep(HostBlock(expected_.part({0, expected_.size()}), Placement{pixel}));
  const Triple origin{};
  check(cl::api::clEnqueueWriteImage(on.queue, get(), on.blocking, origin.data(), extent_.data(), 0, 0, source.data(),
                                     SVMCHECK_EVENTS(on)));
}

Rectangle Image::from_mapping(const Mapped& mapped, const Triple& origin, const Triple& region) const {
  const Side mapping = type_ == CL_MEM_OBJECT_IMAGE1D_ARRAY
                           ? Side{{}, mapped.slice_pitch, 0}
                           : Side{{}, mapped.row_pitch, region[2] > 1 ? mapped.slice_pitch : 0};
  return {in_bytes(region), mapping, {in_bytes(origin), pixel * extent_[0], pixel * extent_[0] * extent_[1]}};
}

void Image::expect_mapped(const Mapped& mapped, const Triple& origin, const Triple& region) const {
  const HostBlock seen(expected_.part({0, expected_.size()}));
  copy_rectangle(from_mapping(mapped, origin, region), static_cast<const Byte*>(mapped.value), seen.data());
  expect_bytes(seen, expected_, {mapped.call, "the mapped pixels held"});
}

void Image::write_mapped(const Mapped& mapped, const Triple& origin, const Triple& region) {
  const Rectangle shape = from_mapping(mapped, origin, region);
  const HostBlock fresh = test_.pattern(expected_.size());
  copy_rectangle({shape.region, shape.destination, shape.destination}, fresh.data(), expected_.data());
  copy_rectangle({shape.region, shape.destination, shape.source}, fresh.data(), static_cast<Byte*>(mapped.value));
}

void Image::expect_read_gives() {
  const HostBlock got(expected_.size(), Placement{pixel});
  poison(got, expected_);
  const Triple origin{};
  check(cl::api::clEnqueueReadImage(queue_, get(), CL_TRUE, origin.data(), extent_.data(), 0, 0, got.data(), 0, nullptr,
                                    nullptr));
  expect_bytes(got, expected_, {"clEnqueueUnmapMemObject", "clEnqueueReadImage gave"});
  expect_guards(host_->damage(), "clEnqueueMapImage");
}

}  // namespace svmcheck
