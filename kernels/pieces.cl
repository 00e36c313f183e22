// Kernels for large memory. Each work-item takes a piece, 64 bytes at a time. The memory is aligned for an int.
#define PIECE 4096u

kernel __attribute__((vec_type_hint(uint16))) void scramble_pieces(global uchar* memory, uint key, uint offset,
                                                                   uint size) {
  const uint piece = offset / PIECE + get_global_id(0);
  if (piece > (offset + size - 1) / PIECE) return;
  uint at = max(piece * PIECE, offset);
  const uint end = piece * PIECE + min(PIECE, offset + size - piece * PIECE);
  for (; at < end && at % 4 != 0; ++at) memory[at] = memory[at] * 5 + key;
  for (; end - at >= 64; at += 64) {
    global uint* const words = (global uint*)(memory + at);
    // Every second byte at once, so that each has room to overflow.
    const uint16 old = vload16(0, words);
    const uint16 even = (old & 0x00ff00ffu) * 5u + key * 0x00010001u;
    const uint16 odd = (old & 0xff00ff00u) * 5u + key * 0x01000100u;
    vstore16((even & 0x00ff00ffu) | (odd & 0xff00ff00u), 0, words);
  }
  for (; at < end; ++at) memory[at] = memory[at] * 5 + key;
}

kernel __attribute__((vec_type_hint(uint16))) void digest_pieces(global const uchar* memory, global uint* digests,
                                                                 uint size) {
  const uint piece = get_global_id(0);
  if (piece > (size - 1) / PIECE) return;
  uint at = piece * PIECE;
  const uint end = at + min(PIECE, size - at);
  uint16 lanes = 0;
  for (; end - at >= 64; at += 64) lanes = (lanes ^ lanes >> 15) * 33u + vload16(0, (global const uint*)(memory + at));
  uint each[16];
  vstore16(lanes, 0, each);
  uint digest = 0;
  for (uint i = 0; i < 16; ++i) digest = digest * 33 + each[i];
  for (; at < end; ++at) digest = digest * 33 + memory[at];
  digests[piece] = digest;
}
