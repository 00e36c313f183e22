// The kernels of the suite `endurance`. All take the same numbers, and each work-item takes 64 bytes.
//
// Byte i of the target's range becomes the sum of i, the key's low byte, five times its old value if the key has KEEP,
// and byte i of the source's range if it has TAKE. The hint keeps a CPU driver from spending its time on vectorizing.
#define KEEP 0x100u
#define TAKE 0x200u
#define BLEND(name, ...)                                                                                         \
  kernel __attribute__((vec_type_hint(uint16))) void name(uint to_offset, uint from_offset, uint size, uint key, \
                                                          __VA_ARGS__)
#define FOR_EACH(step) for (uint i = get_global_id(0) * 64, end = min(i + 64, size); i < end; i += (step))
#define OLD(to, i) (key & KEEP ? (to)[to_offset + (i)] * 5 : 0)
#define BLEND_BYTES(to, from) \
  FOR_EACH(1)(to)[to_offset + i] = i + key + OLD(to, i) + (key & TAKE ? (from)[from_offset + i] : 0)

#ifndef PIXELS

BLEND(blend, global uchar* to, global const uchar* from) { BLEND_BYTES(to, from); }

// The source comes before the target, and both behind many other pointers.
#define IDLE(n) global const uchar *n##0, global const uchar *n##1, global const uchar *n##2
BLEND(blend_late, IDLE(a), IDLE(b), IDLE(c), global const uchar* from, global uchar* to) { BLEND_BYTES(to, from); }

BLEND(blend_constant, global uchar* to, constant uchar* from) { BLEND_BYTES(to, from); }

// The key's upper half is the number of a slot, which points at the target or at the source.
BLEND(blend_to_listed, global const struct Slot* slots, global const uchar* from) {
  global uchar* const to = slots[key >> 16].target;
  BLEND_BYTES(to, from);
}

BLEND(blend_from_listed, global uchar* to, global const struct Slot* slots) {
  global const uchar* const from = slots[key >> 16].target;
  BLEND_BYTES(to, from);
}

#else

BLEND(blend_to_image, write_only image1d_buffer_t to, global const uchar* from) {
  FOR_EACH(4) {
    uint4 pixel = i + key + (uint4)(0, 1, 2, 3);
    if (key & TAKE) pixel += convert_uint4(vload4(0, from + from_offset + i));
    write_imageui(to, (int)((to_offset + i) / 4), pixel & 255);
  }
}

BLEND(blend_from_image, global uchar* to, read_only image1d_buffer_t from) {
  FOR_EACH(4) {
    uint4 bytes = i + key + (uint4)(0, 1, 2, 3) + read_imageui(from, (int)((from_offset + i) / 4));
    if (key & KEEP) bytes += convert_uint4(vload4(0, to + to_offset + i)) * 5;
    vstore4(convert_uchar4(bytes & 255), 0, to + to_offset + i);
  }
}

#endif
