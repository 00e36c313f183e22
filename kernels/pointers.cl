// Kernels that follow pointers which they find in memory. They keep to OpenCL C 1.2, with no generic address space.

kernel void sum_elements(global struct Element* elements, uint count) {
  const uint i = get_global_id(0);
  if (i < count) elements[i].sum = *elements[i].internal + *elements[i].external;
}

// Each work-item makes one walk. With `mark`, which is for a single walk, it counts its visit in each node.
kernel void walk(global struct Walk* walks, uint count, uint mark) {
  if (get_global_id(0) >= count) return;
  global struct Walk* own = walks + get_global_id(0);
  global struct Node* last = 0;
  uint steps = 0;
  uint digest = 0;
  for (global struct Node* node = own->start; node != 0 && steps < own->limit; ++steps) {
    digest = digest * 31 + node->value;
    if (mark) node->visits += 1;
    last = node;
    node = (own->route >> (steps & 31) & 1) ? node->other : node->next;
  }
  own->last = last;
  own->steps = steps;
  own->digest = digest;
}

// Links an array: `next` goes `stride` nodes on, round the end, and `other` makes a binary tree.
kernel void link_nodes(global struct Node* nodes, uint count, uint stride) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  nodes[i].next = nodes + (i + stride) % count;
  nodes[i].other = 2 * i + 1 < count ? nodes + 2 * i + 1 : 0;
}

// Turns a list round in place.
kernel void reverse_list(global struct Walk* list) {
  if (get_global_id(0) > 0) return;
  global struct Node* reversed = 0;
  global struct Node* node = list->start;
  for (uint steps = 0; node != 0 && steps < list->limit; ++steps) {
    global struct Node* rest = node->next;
    node->next = reversed;
    reversed = node;
    node = rest;
  }
  list->start = reversed;
}

// Notes the byte that each slot points at, or 256 for none, and changes it if the slot has a key.
kernel void follow(global struct Slot* slots, uint count) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  global uchar* target = slots[i].target;
  slots[i].seen = target != 0 ? *target : 256;
  if (target != 0 && slots[i].key != 0) *target = *target * 5 + slots[i].key;
}

// Notes the value of a pointer argument, without following it.
kernel void note_address(global uchar* pointer, global struct Slot* slot) {
  if (get_global_id(0) == 0) slot->target = pointer;
}

// Copies each record, member by member, to the one `count` places on, with its two pointers exchanged.
kernel void copy_members(global struct Mixed* records, uint count) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  global const struct Mixed* from = records + i;
  global struct Mixed* to = records + count + i;
  to->tag = from->tag;
  to->first = from->second;
  to->half_word = from->half_word;
  to->word = from->word;
  for (uint k = 0; k < 3; ++k) to->bytes[k] = from->bytes[k];
  to->second = from->first;
  to->real = from->real;
}
