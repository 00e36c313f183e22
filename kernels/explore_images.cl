// The kernels of generated sequences that take an image over a buffer. They do what mix_bytes does when it overwrites.
// Offsets and sizes are in bytes.

//@ ramp_at
uint4 ramp_at(uint i, uint key) {
  const uint4 at = i + (uint4)(0, 1, 2, 3);
  return (at ^ at >> 8) + key;
}

//@ write_pixels
kernel void write_pixels(write_only image1d_buffer_t target, uint offset, uint size, uint key) {
  for (uint i = 4 * get_global_id(0); i < size; i += 4 * get_global_size(0))
    write_imageui(target, (int)((offset + i) / 4), ramp_at(i, key) & 255);
}

//@ read_pixels
kernel void read_pixels(global uchar* target, uint offset, read_only image1d_buffer_t source, uint source_offset,
                        uint size, uint key) {
  for (uint i = 4 * get_global_id(0); i < size; i += 4 * get_global_size(0)) {
    const uint4 pixel = read_imageui(source, (int)((source_offset + i) / 4));
    vstore4(convert_uchar4((ramp_at(i, key) + pixel) & 255), 0, target + offset + i);
  }
}
