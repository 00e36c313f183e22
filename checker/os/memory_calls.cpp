// Threads are cancelled inside these functions, by another unwinder than the layer's: none may have a destructor.
#include "checker/os/memory_calls.hpp"

#include <malloc.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <array>
#include <cerrno>

#include "checker/os/modules.hpp"

namespace checker::os {
namespace {

// The functions take at most eight words and no floating point, so one shape passes on any of them.
using Word = uintptr_t;
using Words = std::array<Word, 8>;
using Function = Word (*)(Word, Word, Word, Word, Word, Word, Word, Word);

MemoryListener listener;
bool allocator_tells_sizes;

struct Loans {
  void add(Word start, size_t size, bool written) {
    const int loan = size == 0 ? -1 : listener.lending(Span::at(start, size), written);
    if (loan >= 0) count < numbers.size() ? void(numbers.at(count++) = loan) : listener.returned(loan);
  }

  void add_vector(const iovec* parts, size_t length, bool written) {
    for (size_t i = 0; parts != nullptr && i < length && length <= UIO_MAXIOV; ++i)
      add(address_of(parts[i].iov_base), parts[i].iov_len, written);
  }

  std::array<int, 8> numbers{};
  size_t count = 0;
  bool call_is_taken = false;
};

using Prelude = void (*)(const Words&, Loans&);

// `variant` keeps apart the functions that share a prelude.
template <Prelude prelude, int variant>
void precede(const char* name) {
  static Function real;
  const Function replacement = [](Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) {
    Loans loans;
    int saved = errno;
    prelude({a, b, c, d, e, f, g, h}, loans);
    errno = saved;
    const Word result = loans.call_is_taken ? 0 : real(a, b, c, d, e, f, g, h);
    saved = errno;
    for (size_t i = 0; i < loans.count; ++i) listener.returned(loans.numbers.at(i));
    errno = saved;
    return result;
  };
  real = reinterpret_cast<Function>(redirect(name, reinterpret_cast<void*>(replacement)));
}

template <Prelude prelude, class... Names>
void precede_each(Names... names) {
  [&]<int... variants>(std::integer_sequence<int, variants...>) { (precede<prelude, variants>(names), ...); }
  (std::make_integer_sequence<int, sizeof...(names)>());
}

template <bool written, int start = 1>
void with_buffer(const Words& words, Loans& loans) {
  loans.add(words[start], words[start + 1], written);
}

template <bool written, int size = 1>
void with_stream(const Words& words, Loans& loans) {
  loans.add(words[0], words[size] * words[size + 1], written);
}

template <bool written>
void with_vector(const Words& words, Loans& loans) {
  loans.add_vector(static_cast<const iovec*>(pointer_to(words[1])), static_cast<unsigned>(words[2]), written);
}

template <bool written>
void with_message(const Words& words, Loans& loans) {
  if (const auto* message = static_cast<const msghdr*>(pointer_to(words[1])))
    loans.add_vector(message->msg_iov, message->msg_iovlen, written);
}

void by_number(const Words& words, Loans& loans) {
  const Words rest{words[1], words[2], words[3]};
  const Word number = words[0];
  if (number == SYS_read || number == SYS_pread64) with_buffer<true>(rest, loans);
  if (number == SYS_write || number == SYS_pwrite64) with_buffer<false>(rest, loans);
  if (number == SYS_readv) with_vector<true>(rest, loans);
  if (number == SYS_writev) with_vector<false>(rest, loans);
  if (number == SYS_getrandom) with_buffer<true, 0>(rest, loans);
}

template <bool may_wait>
void with_block(const Words& words, Loans& loans) {
  if (words[0] == 0 || !listener.may_hold({0, UINTPTR_MAX})) return;
  void* const block = pointer_to(words[0]);
  const Span span = Span::at(block, allocator_tells_sizes ? malloc_usable_size(block) : 1);
  loans.call_is_taken = listener.may_hold(span) && listener.freeing(span, may_wait ? block : nullptr);
}

void with_mapping(const Words& words, Loans&) { listener.freeing(Span::at(words[0], words[1]), nullptr); }
void with_protection(const Words& words, Loans&) { listener.reprotecting(Span::at(words[0], words[1])); }

}  // namespace

void listen_to_memory_calls(const MemoryListener& new_listener) {
  listener = new_listener;
  allocator_tells_sizes = module_at(address_of(definition_of("free"))).span ==
                          module_at(address_of(definition_of("malloc_usable_size"))).span;
  precede_each<with_block<true>>("free");
  precede_each<with_block<false>>("realloc");
  precede_each<with_mapping>("munmap", "mremap");
  precede_each<with_protection>("mprotect");
  precede_each<with_buffer<true>>("read", "pread", "pread64", "recv", "recvfrom", "__read_chk", "__pread_chk",
                                  "__pread64_chk", "__recv_chk", "__recvfrom_chk");
  precede_each<with_buffer<false>>("write", "pwrite", "pwrite64", "send", "sendto");
  precede_each<with_buffer<true, 0>>("getrandom", "getentropy");
  precede_each<with_stream<true>>("fread", "fread_unlocked");
  precede_each<with_stream<true, 2>>("__fread_chk", "__fread_unlocked_chk");
  precede_each<with_stream<false>>("fwrite", "fwrite_unlocked");
  precede_each<with_vector<true>>("readv", "preadv", "preadv64", "preadv2", "preadv64v2");
  precede_each<with_vector<false>>("writev", "pwritev", "pwritev64", "pwritev2", "pwritev64v2");
  precede_each<with_message<true>>("recvmsg");
  precede_each<with_message<false>>("sendmsg");
  precede_each<by_number>("syscall");
}

}  // namespace checker::os
