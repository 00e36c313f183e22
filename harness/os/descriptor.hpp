// An open file, pipe or socket.
#pragma once

#include <string_view>
#include <utility>

namespace svmcheck::os {

class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept { std::swap(descriptor_, other.descriptor_); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return descriptor_; }
  bool is_open() const { return descriptor_ >= 0; }

 private:
  int descriptor_ = -1;
};

// On false, errno has the cause.
bool write_all(int descriptor, std::string_view bytes);

}  // namespace svmcheck::os
