// Kernels that any device can build: no pointers in memory, and no optional feature.

#if __OPENCL_VERSION__ < 110
#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#endif

// Work-item i stands for byte i * stride of a range, and the last work-item for its last byte.
uint sampled(uint i, uint stride, uint size) { return min(i * stride, size - 1); }

kernel void gather(global const uchar* memory, global uchar* seen, uint offset, uint size, uint stride, uint count) {
  const uint i = get_global_id(0);
  if (i < count) seen[i] = memory[offset + sampled(i, stride, size)];
}

// Changes every byte that it touches, and two of them do not commute, so that a wrong order shows.
kernel void scramble(global uchar* memory, uint key, uint offset, uint size, uint stride, uint count) {
  const uint i = get_global_id(0);
  if (i < count) {
    const uint at = offset + sampled(i, stride, size);
    memory[at] = memory[at] * 5 + key;
  }
}

// Writes without reading, for CL_MEM_WRITE_ONLY.
kernel void stamp(global uchar* memory, uint key, uint offset, uint count) {
  const uint i = get_global_id(0);
  if (i < count) memory[offset + i] = i * 7 + (i >> 8) + key;
}

kernel void gather_constant(constant uchar* memory, global uchar* seen, uint count) {
  const uint i = get_global_id(0);
  if (i < count) seen[i] = memory[i];
}

// Each work-item copies 64 bytes.
kernel void carry(global const uchar* from, global uchar* to, uint from_offset, uint to_offset, uint size) {
  const uint first = get_global_id(0) * 64;
  for (uint i = first; i < min(first + 64, size); ++i) to[to_offset + i] = from[from_offset + i];
}

kernel void carry_constant(constant uchar* from, global uchar* to, uint from_offset, uint to_offset, uint size) {
  const uint i = get_global_id(0);
  if (i < size) to[to_offset + i] = from[from_offset + i];
}

// The destination is given by its end.
kernel void carry_backward(global const uchar* from, global uchar* end, uint from_offset, uint size) {
  const uint i = get_global_id(0);
  if (i < size) (end - size)[i] = from[from_offset + i];
}

// Each work-item takes 16 ints.
kernel void double_ints(global int* values, uint count) {
  const uint first = get_global_id(0) * 16;
  for (uint i = first; i < min(first + 16, count); ++i) values[i] *= 2;
}

kernel void store_sums(global int* values, int a, int b, uint count) {
  const uint i = get_global_id(0);
  if (i < count) values[i] = a + b + i;
}

// out = in + a number that differs at every point of a 1-, 2- or 3-dimensional grid. Pitches count ints.
kernel void add_position(global const uint* in, global uint* out, uint width, uint row_pitch, uint slice_pitch) {
  const uint x = get_global_id(0);
  const uint y = get_global_id(1);
  const uint z = get_global_id(2);
  const uint at = z * slice_pitch + y * row_pitch + x;
  if (x < width) out[at] = in[at] + 1 + x + 1000 * y + 100000 * z;
}

// Keeps changing every second byte, for as long as `rounds` take.
kernel void churn_alternate(volatile global uchar* memory, uint rounds, uint count) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  for (uint round = 0; round < rounds; ++round) memory[2 * i] += 1;
}
