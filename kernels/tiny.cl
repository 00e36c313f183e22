// For a context that lives for one case, and should not pay for a larger program.

kernel void copy_up(global uchar* memory, uint size) {
  const uint i = get_global_id(0);
  if (i < size) memory[size + i] = memory[i];
}
