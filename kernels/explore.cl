// The kernels of generated sequences; harness/explore/c/reference.c does the same on the host. A reproducer takes only
// the marked parts that it needs. The hints keep a CPU driver from spending its time on vectorizing.

//@ share
// Where the share of work-item `item` starts, when `count` things are dealt out.
uint share(uint item, uint count) { return min(item * (count / (uint)get_global_size(0) + 1), count); }

//@ mix_bytes
// Two of these do not commute, so that a wrong order shows. With `overwrite`, the target is not read.
__attribute__((vec_type_hint(uint4))) kernel void mix_bytes(global uchar* target, uint offset,
                                                            global const uchar* source, uint source_offset, uint size,
                                                            uint key, uint overwrite) {
  const uint end = share(get_global_id(0) + 1, size);
  for (size_t i = share(get_global_id(0), size); i < end; ++i) {
    const uint old = overwrite ? i ^ i >> 8 : target[offset + i] * 5;
    target[offset + i] = old + (source ? source[source_offset + i] : 0) + key;
  }
}

//@ write_ramp
// Of the case explore.byte_ramp, and of no sequence.
__attribute__((vec_type_hint(uint4))) kernel void write_ramp(global uchar* target, uint offset, uint size, uint key) {
  const uint end = share(get_global_id(0) + 1, size);
  for (uint i = share(get_global_id(0), size); i < end; ++i) target[offset + i] = i + key;
}

//@ sum_records
// A store to a member may change the padding, so the members are only read, and their sum is stored as a byte.
// An embedded device may lack ulong, so `wide` is as many words as make 8 bytes.
typedef struct {
  uchar tag;
  uintptr_t wide[8 / sizeof(uintptr_t)] __attribute__((aligned(8)));
  ushort narrow;
  uint4 vector;
} record;
__attribute__((vec_type_hint(uint4))) kernel void sum_records(global uchar* bytes, uint offset, uint count, uint key) {
  global const record* records = (global const record*)(bytes + offset);
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
    const uintptr_t low = records[i].wide[0];
    const uintptr_t high = records[i].wide[8 / sizeof low - 1] >> (8 * sizeof low - 8);
    const uint4 vector = records[i].vector;
    bytes[offset + 48 * i + 1] =
        records[i].tag + low + high + (records[i].narrow >> 8) + vector.x + (vector.w >> 24) + key;
  }
}

//@ write_link
// A link is a pointer and its complement, and zeros up to 16 bytes.
void write_link(global uchar* link, global uchar* target) {
  *(global uchar * global*)link = target;
  ((global uintptr_t*)link)[1] = ~(uintptr_t)target;
  for (uint i = 2; i < 16 / sizeof(uintptr_t); ++i) ((global uintptr_t*)link)[i] = 0;
}

//@ tie_link
kernel void tie_link(global uchar* link, global uchar* target) {
  if (get_global_id(0) == 0) write_link(link, target);
}

//@ chase_links
// Follows `hops` links, and changes `size` bytes there; with no size, it points the first link there instead. It stops
// at a damaged link, so that a fault shows as wrong data and not as a crash.
__attribute__((vec_type_hint(uint4))) kernel void chase_links(global uchar* head, uint hops, uint size, uint key) {
  if (size == 0 && get_global_id(0) != 0) return;
  global uchar* at = head;
  for (uint hop = 0; hop < hops; ++hop) {
    global uchar* next = *(global uchar * global*)at;
    if (((global uintptr_t*)at)[1] != ~(uintptr_t)next) return;
    at = next;
  }
  if (size == 0) write_link(head, at);
  const uint end = share(get_global_id(0) + 1, size);
  for (uint i = share(get_global_id(0), size); i < end; ++i) at[i] = at[i] * 5 + key;
}
