// A kernel with more arguments than a word has bits. They need 532 bytes, which an embedded device may not take.

#define SIX(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5)
#define ALL(each) \
  SIX(each, a)    \
  SIX(each, b)    \
  SIX(each, c) SIX(each, d) SIX(each, e) SIX(each, f) SIX(each, g) SIX(each, h) SIX(each, i) SIX(each, j) SIX(each, k)
#define PARAMETER(pointer) global uchar *pointer,
#define TOUCH(pointer)                                   \
  if (pointer != 0) pointer[at] = pointer[at] * 5 + key; \
  ++at;

// Changes byte i behind argument i, unless that is NULL.
kernel void touch_each(ALL(PARAMETER) uint key) {
  if (get_global_id(0) > 0) return;
  uint at = 0;
  ALL(TOUCH)
}

kernel void store_parcel(global struct Parcel* parcels, uint index, struct Parcel parcel) {
  if (get_global_id(0) == 0) parcels[index] = parcel;
}
