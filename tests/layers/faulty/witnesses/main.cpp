// witnesses NAME... plays plain first uses of each sort of memory, and then the witness of each named bug. Each is a
// legal program: it passes on a right driver, and its bug makes it fail.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness {
namespace {

// A bug that shows here needs no history.
void play_first_uses(Bench& b) {
  constexpr size_t size = 2 * page;
  const std::function<Memory&()> makers[] = {
      [&]() -> Memory& { return b.buffer(size); },
      [&]() -> Memory& { return b.host_buffer(size); },
      [&]() -> Memory& { return b.sub_buffer(b.buffer(2 * size), page, size); },
      [&]() -> Memory& { return b.host_image(256, 16, 320); },
      [&]() -> Memory& { return b.image_over(b.buffer(size)); },
      [&]() -> Memory& { return b.svm(size); },
      [&]() -> Memory& { return b.svm(size, CL_MEM_SVM_FINE_GRAIN_BUFFER); },
      [&]() -> Memory& { return b.usm(Usm::device, size); },
      [&]() -> Memory& { return b.usm(Usm::shared, size); },
  };
  for (const auto& make : makers) {
    const std::function<void(Memory&)> uses[] = {
        [&](Memory& m) { b.write(m); },
        [&](Memory& m) {
          b.fill(m, {64, 128}, 7);
        },
        [&](Memory& m) { b.copy(make(), m); },
        [&](Memory& m) { m.kind == Memory::usm ? b.write(m) : b.write_by_map(m); },
        [&](Memory& m) { m.is_image() ? b.check_by_kernel(m) : b.bump(m); },
    };
    for (const auto& use : uses) {
      Memory& memory = make();
      use(memory);
      b.finish();
      b.check(memory);
    }
  }
}

void announce(const char* name) {
  std::printf("playing %s\n", name);
  std::fflush(stdout);
}

}  // namespace
}  // namespace witness

int main(int argc, char** argv) {
  using namespace witness;
  std::vector<Witness> all;
  for (const auto set :
       {open_witnesses(), held_out_witnesses(), held_out_2_witnesses(), held_out_3_witnesses(), held_out_4_witnesses(),
        held_out_5_witnesses(), held_out_6_witnesses(), held_out_7_witnesses(), held_out_8_witnesses(),
        held_out_9_witnesses(), held_out_10_witnesses(), held_out_11_witnesses(), held_out_12_witnesses()})
    all.insert(all.end(), set.begin(), set.end());
  Bench bench;
  announce("first uses");
  play_first_uses(bench);
  for (int i = 1; i < argc; ++i) {
    const auto found =
        std::ranges::find(all, std::string_view(argv[i]), [](auto& one) { return std::string_view(one.name); });
    if (found == all.end()) {
      std::printf("%s has no witness\n", argv[i]);
      return 2;
    }
    announce(found->name);
    bench.new_queue();
    found->play(bench);
    bench.finish();
  }
}
