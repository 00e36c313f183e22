// Every way to change an image's pixels, and every way to look at them: through the image, through the host's memory
// or the buffer under it, and through other objects over that buffer.
#pragma once

#include "suites/host_ptr/buffers.hpp"
#include "suites/images/image.hpp"

namespace svmcheck {

// An image under test, with the other objects that the ways need. They are made on first use, and making one waits
// for no queue.
class Easel {
 public:
  Easel(Case& owner, Image& subject) : test(owner), image(subject) {}
  Easel(Case& owner, const ImageShape& shape, cl_mem_flags flags = 0)
      : Easel(owner, image_of_kind(owner, shape, flags)) {}

  // Another image of the format, at least as large, and where in it `box` of the image is to go.
  Image& partner();
  Triple in_partner(const Box& box);
  // A buffer with room for every pixel at offset `margin`.
  Memory& scratch();
  static constexpr std::size_t margin = 48;
  // A second image over the same buffer.
  Image& twin();
  // A sub-buffer of all but the start of that buffer, told of what the buffer must now hold.
  Alias sub_buffer();

  // A box that is whole along some axes and a random part along the others; eight turns give every such choice.
  Box box(std::size_t turn);

  Case& test;
  Image& image;

 private:
  Image* partner_ = nullptr;
  Image* twin_ = nullptr;
  Memory* scratch_ = nullptr;
  std::optional<Alias> sub_buffer_;
};

// What a way takes, and what an image offers.
namespace means {
inline constexpr unsigned host_reads = 1 << 0;
inline constexpr unsigned host_writes = 1 << 1;
inline constexpr unsigned kernel_reads = 1 << 2;
inline constexpr unsigned kernel_writes = 1 << 3;
inline constexpr unsigned kernel_updates = 1 << 4;  // One kernel reads and writes the image.
inline constexpr unsigned host_ptr = 1 << 5;
inline constexpr unsigned buffer = 1 << 6;
inline constexpr unsigned parent = 1 << 7;    // The buffer can have sub-buffers.
inline constexpr unsigned waiting = 1 << 8;   // The host may wait for the queue.
inline constexpr unsigned unmapped = 1 << 9;  // No region is mapped, not even for reading.
inline constexpr unsigned blits = 1 << 10;    // There is a kernel from one image of its type to another.
inline constexpr unsigned kernels = kernel_reads | kernel_writes | kernel_updates;
}  // namespace means

// As far as that follows from the shape and kind alone; and what the device and the image's flags leave of it.
unsigned means_of(const ImageShape& shape, const Kind& kind);
unsigned means_of(const Easel& easel);

struct ImageWriter {
  const char* name;
  unsigned takes;
  // Changes `box`; through a buffer, all from its first pixel to its last. The queue is in order.
  void (*write)(Easel& easel, cl_command_queue queue, const Box& box);
};

struct ImageReader {
  const char* name;
  unsigned takes;
  // Looks at `box` or more. What it returns is to be checked once the queue has finished; one that takes
  // means::waiting has made its check, and returns null.
  const Arrival* (*start)(Easel& easel, cl_command_queue queue, const Box& box);

  void expect_right(Easel& easel, const Box& box, cl_command_queue queue = nullptr) const;
};

const std::vector<ImageWriter>& image_writers();
const std::vector<ImageReader>& image_readers();

template <class Way>
std::vector<const Way*> ways_with(const std::vector<Way>& all, unsigned offered) {
  std::vector<const Way*> ways;
  for (const Way& way : all) {
    if ((way.takes & ~offered) == 0) ways.push_back(&way);
  }
  return ways;
}

// Deals out ways, starting one further on with each pass so that they meet other partners. The order does not follow
// the seed: which of a driver's faults a case meets first, and so its line in a baseline, must not either.
template <class Way>
struct InTurn {
  explicit InTurn(std::vector<const Way*> all) : ways(std::move(all)) {}

  const Way* next() {
    const std::size_t turn = dealt++;
    return ways[(turn + turn / ways.size()) % ways.size()];
  }

  std::vector<const Way*> ways;
  std::size_t dealt = 0;
};

// Each way to write and each way to read at least once a round, in pairs and boxes that change from round to round.
void tour(Easel& easel, std::size_t rounds = 2);

// Each type of image, with the kinds that it is made with or lies over.
Parameters<ImageShape> image_forms();
// One for each sort of storage: the host's memory in two and three dimensions, and a buffer in one and two.
Parameters<ImageShape> main_image_forms();

}  // namespace svmcheck
