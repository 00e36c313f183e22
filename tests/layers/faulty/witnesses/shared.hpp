// Witnesses that show bugs of more than one held-out set.
#pragma once

#include "tests/layers/faulty/witnesses/bench.hpp"

namespace witness::shared {

inline void write_between_overlapping_siblings(Bench& b) {
  Memory& parent = b.buffer(3 * page);
  Memory &low = b.sub_buffer(parent, 0, 2 * page), &high = b.sub_buffer(parent, page, 2 * page);
  b.check_by_kernel(low);
  b.write(high, {}, true);
  b.check_by_kernel(low);
}

inline void launch_after_first_queue_is_gone(Bench& b) {
  Memory& m = b.buffer(page);
  cl_command_queue first = b.queue;
  b.bump(m);
  b.finish();
  cl_command_queue second = b.new_queue();
  b.bump(m);
  b.finish();
  b.release(first);
  b.queue = second;
  b.bump(m);
  b.check(m);
}

inline void release_a_page_mate(Bench& b) {
  unsigned char* host = host_block(page);
  Memory &low = b.buffer_over(host, page / 2), &high = b.buffer_over(host + page / 2, page / 2);
  b.bump(low);
  b.bump(high);
  b.finish();
  b.release(low);
  b.bump(high);
  b.check(high);
}

inline void die_after_nested_maps(Bench& b) {
  Memory& m = b.buffer(2 * page);
  const Mapped outer = b.map(m, CL_MAP_READ, {0, page});
  b.check_by_map(m, {page, page});
  b.unmap(outer);
  b.finish();
  b.expect_destroyed(m);
}

inline void release_a_busy_queue(Bench&) {
  expect_context_destroyed([](Bench& own) {
    Memory& m = own.buffer(page);
    cl_command_queue busy = own.new_queue();
    cl_event filled = own.after({}, [&] { own.fill(m, {}, 7); });
    own.release(busy);
    must(clWaitForEvents(1, &filled));
  });
}

inline void clone_after_a_new_argument(Bench& b) {
  Memory &first = b.buffer(page), &second = b.buffer(page);
  Kernel& kernel = b.bumper(first);
  b.launch(kernel);
  b.set(kernel, 0, second);
  b.launch(b.clone(kernel));
  b.check(second);
}

inline void swap_arguments(Bench& b) {
  Memory &ping = b.buffer(page), &pong = b.buffer(page);
  Kernel& kernel = b.kernel("copy");
  b.set(kernel, 0, ping);
  b.set(kernel, 1, pong);
  b.launch(kernel);
  b.write(pong);
  b.set(kernel, 0, pong);
  b.set(kernel, 1, ping);
  b.launch(kernel);
  b.check(ping);
}

inline void map_again_with_more(Bench& b) {
  Memory& m = b.buffer(2 * page);
  b.write_by_map(m, {0, page});
  b.write_by_map(m);
  b.check(m);
}

}  // namespace witness::shared
