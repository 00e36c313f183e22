// The kernel of generated sequences that needs the atomics of OpenCL C 2.0, with device scope.

//@ update_words
// Updates the first word of each pair, and stores its old value in the second. In operation 9, all work-items add to
// the first word of all. Operation 10 takes the second word for a flag, and leaves there what two tests of it gave.
__attribute__((vec_type_hint(uint4))) kernel void update_words(global uchar* bytes, uint offset, uint pairs,
                                                               uint operation, uint key) {
#define RELAXED memory_order_relaxed, memory_scope_device
  global atomic_uint* words = (global atomic_uint*)(bytes + offset);
  for (uint i = 0; operation == 9 && i < 256; ++i) atomic_fetch_add_explicit(words, key, RELAXED);
  for (uint i = get_global_id(0); operation != 9 && i < pairs; i += get_global_size(0)) {
    global atomic_uint* word = words + 2 * i;
    const uint value = (key + i) * 2654435761u;
    uint old = atomic_load_explicit(word, RELAXED) + i % 2;
    if (operation == 0) old = atomic_fetch_add_explicit(word, value, RELAXED);
    if (operation == 1) old = atomic_fetch_sub_explicit(word, value, RELAXED);
    if (operation == 2) old = atomic_fetch_min_explicit(word, value, RELAXED);
    if (operation == 3) old = atomic_fetch_max_explicit(word, value, RELAXED);
    if (operation == 4) old = atomic_fetch_and_explicit(word, value, RELAXED);
    if (operation == 5) old = atomic_fetch_or_explicit(word, value, RELAXED);
    if (operation == 6) old = atomic_fetch_xor_explicit(word, value, RELAXED);
    if (operation == 7) old = atomic_exchange_explicit(word, value, RELAXED);
    if (operation == 8) atomic_compare_exchange_strong_explicit(word, &old, value, memory_order_relaxed, RELAXED);
    if (operation == 10) {
      global atomic_flag* flag = (global atomic_flag*)(word + 1);
      atomic_flag_clear_explicit(flag, RELAXED);
      old = key + atomic_flag_test_and_set_explicit(flag, RELAXED);
      old += 2 * atomic_flag_test_and_set_explicit(flag, RELAXED);
    }
    atomic_store_explicit(word + 1, old, RELAXED);
  }
}
