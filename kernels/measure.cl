// Kernels that `svmcheck measure` times. One work-item does the work, since it is latency that they measure.

// The chases stop at a link that leaves the ring, so that wrong data gives a wrong digest and not a wild access.
kernel void chase_offsets(global const uint* ring, global uint* digest, uint words, uint hops) {
  if (get_global_id(0) != 0) return;
  uint sum = *digest;
  uint at = 0;
  for (uint hop = 0; hop < hops && at < words; ++hop) {
    at = ring[at];
    sum = sum * 31 + at;
  }
  *digest = sum;
}

kernel void chase_pointers(global const struct Node* ring, global uint* digest, uint words, uint hops) {
  if (get_global_id(0) != 0) return;
  uint sum = *digest;
  global const struct Node* at = ring;
  size_t word = 0;
  for (uint hop = 0; hop < hops && word < words; ++hop) {
    at = at->next;
    word = ((size_t)at - (size_t)ring) / 4;
    sum = sum * 31 + (uint)word;
  }
  *digest = sum;
}

kernel void bump_target(global const struct Slot* slots, uint slot) {
  if (get_global_id(0) == 0) slots[slot].target[0] += 1;
}
