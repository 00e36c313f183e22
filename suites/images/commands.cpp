#include "suites/images/commands.hpp"

#include "suites/images/image.hpp"

namespace svmcheck {
namespace {

Image& image_over_host(Case& test) { return test.keep_new<Image>(test, CL_MEM_OBJECT_IMAGE2D, CL_MEM_USE_HOST_PTR); }

Issue on_image(Image& image, std::function<void(cl::On)> enqueue) {
  return {.enqueue = std::move(enqueue),
          .precede = [&image](cl::On on) { image.write(on); },
          .verify = [&image](cl_command_queue queue) { image.expect_read_gives(queue); }};
}

Issue mapping_of(Image& image, cl_map_flags flags, const Box& box) {
  const auto mapping = std::make_shared<ImageMapping>();
  Issue issue = on_image(image, [=, &image](cl::On on) { *mapping = image.map(on, flags, box); });
  issue.completed = [=, &image] {
    image.expect_mapped(*mapping);
    if (flags != CL_MAP_READ) image.write_mapped(*mapping);
  };
  issue.verify = [=, &image](cl_command_queue queue) {
    image.unmap({queue}, *mapping);
    if (flags != CL_MAP_READ) image.expect_read_gives(queue);
  };
  return issue;
}

}  // namespace

Issue prepare_read_image(Case& test, Memory& /*memory*/) {
  Image& image = image_over_host(test);
  const auto arrival = std::make_shared<const Arrival*>();
  Issue issue =
      on_image(image, [=, &image](cl::On on) { *arrival = &image.start_read(on, image.inside(), Padding::odd); });
  issue.completed = [=] { (*arrival)->expect_right(); };
  return issue;
}

Issue prepare_write_image(Case& test, Memory& /*memory*/) {
  Image& image = image_over_host(test);
  const auto source = std::make_shared<const HostBlock*>();
  Issue issue = on_image(image, [=, &image](cl::On on) { *source = &image.write(on, image.inside(), Padding::odd); });
  issue.completed = [=] { alter(**source, 1); };
  return issue;
}

Issue prepare_fill_image(Case& test, Memory& /*memory*/) {
  Image& image = image_over_host(test);
  return on_image(image, [&image](cl::On on) { image.fill(on, image.inside()); });
}

Issue prepare_copy_image(Case& test, Memory& /*memory*/) {
  Image& image = image_over_host(test);
  Image& source = image_over_host(test);
  Issue issue = on_image(image, [&](cl::On on) { image.copy_from(on, image.inside(), source, {2, 0, 0}); });
  issue.precede = [&source](cl::On on) { source.write(on); };
  return issue;
}

Issue prepare_image_to_buffer(Case& test, Memory& memory) {
  Image& image = image_over_host(test);
  Issue issue = on_image(image, [&](cl::On on) { image.copy_to(on, image.inside(), memory, 128); });
  issue.verify = [&memory](cl_command_queue queue) { memory.expect_read_gives(queue); };
  return issue;
}

Issue prepare_buffer_to_image(Case& test, Memory& memory) {
  Image& image = image_over_host(test);
  Issue issue = on_image(image, [&](cl::On on) { image.copy_from(on, image.inside(), memory, 128); });
  issue.precede = [&memory](cl::On on) { memory.write(on, memory.whole()); };
  return issue;
}

Issue prepare_map_image(Case& test, Memory& /*memory*/) {
  Image& image = image_over_host(test);
  return mapping_of(image, CL_MAP_READ, image.whole());
}

Issue prepare_map_image_for_writing(Case& test, Memory& /*memory*/) {
  Image& image = image_over_host(test);
  return mapping_of(image, CL_MAP_WRITE, image.inside());
}

Issue prepare_unmap_image(Case& test, Memory& /*memory*/) {
  Image& image = image_over_host(test);
  const ImageMapping mapping = image.map(test.now(), CL_MAP_WRITE, image.inside());
  image.write_mapped(mapping);
  Issue issue = on_image(image, [&image, mapping](cl::On on) { image.unmap(on, mapping); });
  // No command may touch a mapped image.
  issue.precede = [&other = image_over_host(test)](cl::On on) { other.write(on); };
  return issue;
}

}  // namespace svmcheck
