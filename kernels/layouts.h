// The structs that host and device share. This file is both C++ and OpenCL C.
#ifndef SVMCHECK_LAYOUTS_H
#define SVMCHECK_LAYOUTS_H

#ifdef __cplusplus
#define SHARED
namespace svmcheck::layout {
using uchar = unsigned char;
using uint = unsigned int;
#else
#define SHARED global
#endif

struct Element {
  SHARED float* internal;
  SHARED float* external;
  float value;
  float sum;
};

// A list or a ring uses `next`; a tree or a graph uses both links.
struct Node {
  SHARED struct Node* next;
  SHARED struct Node* other;
  uint value;
  uint visits;
};

// Where a walk starts, and what it found. OpenCL C 1.2 takes no pointer to a pointer as an argument.
struct Walk {
  SHARED struct Node* start;
  SHARED struct Node* last;
  uint route;  // Bit i, counted round and round, makes step i follow `other`.
  uint limit;
  uint steps;
  uint digest;
};

struct Slot {
  SHARED uchar* target;
  uint seen;
  uint key;
};

// Members of every alignment, so that host and device disagree on it if they disagree on any.
struct Mixed {
  uchar tag;
  SHARED uchar* first;
  unsigned short half_word;
  uint word;
  uchar bytes[3];
  SHARED uchar* second;
  float real;
};

// An argument of more than a cache line.
struct Parcel {
  uint words[34];
};

enum AtomicOperation {
  atomic_add_operation,
  atomic_sub_operation,
  atomic_or_operation,
  atomic_xor_operation,
  atomic_and_operation,
  atomic_min_operation,
  atomic_max_operation,
  atomic_signed_min_operation,
  atomic_signed_max_operation,
  atomic_exchange_operation,
  atomic_load_store_operation
};

// A program has one width of atomics; the host has both.
#ifdef __cplusplus
#define OF_ANY_WORD template <class Word>
#else
#define OF_ANY_WORD
#ifdef WIDE_ATOMICS
typedef ulong Word;
#else
typedef uint Word;
#endif
#endif

// What the operation leaves in a cell that held `old`.
OF_ANY_WORD static inline Word atomic_result(uint operation, Word old, Word operand) {
  const Word sign = (Word)1 << (8 * sizeof(Word) - 1);
  switch (operation) {
    case atomic_add_operation:
      return old + operand;
    case atomic_sub_operation:
      return old - operand;
    case atomic_or_operation:
      return old | operand;
    case atomic_xor_operation:
      return old ^ operand;
    case atomic_and_operation:
      return old & operand;
    case atomic_min_operation:
      return old < operand ? old : operand;
    case atomic_max_operation:
      return old > operand ? old : operand;
    case atomic_signed_min_operation:
      return (old ^ sign) < (operand ^ sign) ? old : operand;
    case atomic_signed_max_operation:
      return (old ^ sign) > (operand ^ sign) ? old : operand;
    default:
      return operand;
  }
}

// One work-item's part in a test of an atomic operation.
OF_ANY_WORD struct AtomicStep {
  Word cell;
  Word operand;
  Word old;
  Word tally;  // By how much it changed the shared cell.
};

enum { letter_words = 64 };

struct Mailbox {
  uint listening;
  uint posted;
  uint answered;
  uint letter[letter_words];
  uint answer[letter_words];
};

#ifdef __cplusplus
}  // namespace svmcheck::layout
#undef SHARED
#undef OF_ANY_WORD
#endif

#endif
