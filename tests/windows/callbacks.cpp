// The driver's threads are not Wine's, and no Windows code may run on them. So a callback from the driver only hands
// its arguments to a Windows thread and waits, with nothing but Linux's own system calls.
#include <windows.h>

#include <atomic>

#include "tests/windows/forwarder.hpp"

namespace forwarder {
namespace {

struct Callback {
  Word (*function)(Word, Word, Word, Word);
  Word user_data;
  int user_data_at;  // Among the callback's own arguments.
};

struct Request {
  const Callback* callback;
  Word arguments[4];
  int done;
};

// The one request that no thread has taken yet.
Request* offered = nullptr;
int offers = 0;

constexpr Word futex_wait = 128;
constexpr Word futex_wake = 129;

void futex(int* word, Word operation, Word value) {
  Word result = 202;  // SYS_futex
  asm volatile("xor %%r10d, %%r10d; syscall"
               : "+a"(result)
               : "D"(word), "S"(operation), "d"(value)
               : "rcx", "r10", "r11", "memory");
}

// There is always a thread that waits, since a callback may block, or lead to another.
std::atomic<int> idle_threads = 0;

void add_thread();

DWORD WINAPI serve(void* /*nothing*/) {
  while (true) {
    const int seen = __atomic_load_n(&offers, __ATOMIC_SEQ_CST);
    Request* const request = __atomic_exchange_n(&offered, nullptr, __ATOMIC_SEQ_CST);
    if (request == nullptr) {
      futex(&offers, futex_wait, seen);
      continue;
    }
    if (--idle_threads == 0) add_thread();
    Word* const words = request->arguments;
    words[request->callback->user_data_at] = request->callback->user_data;
    request->callback->function(words[0], words[1], words[2], words[3]);
    ++idle_threads;
    __atomic_store_n(&request->done, 1, __ATOMIC_SEQ_CST);
    futex(&request->done, futex_wake, 1);
  }
}

void add_thread() {
  ++idle_threads;
  CloseHandle(CreateThread(nullptr, 0, serve, nullptr, 0, nullptr));
}

template <int user_data_at>
__attribute__((sysv_abi)) void called_by_linux(Word a, Word b, Word c, Word d) {
  Request request{nullptr, {a, b, c, d}, 0};
  request.callback = reinterpret_cast<const Callback*>(request.arguments[user_data_at]);
  for (Request* none = nullptr;
       !__atomic_compare_exchange_n(&offered, &none, &request, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);)
    none = nullptr;
  __atomic_add_fetch(&offers, 1, __ATOMIC_SEQ_CST);
  futex(&offers, futex_wake, 1);
  while (__atomic_load_n(&request.done, __ATOMIC_SEQ_CST) == 0) futex(&request.done, futex_wait, 0);
}

// `function` is followed by its user data. The record is never freed, so that a driver may call twice, as on Linux.
template <int user_data_at>
void translate(Word* function) {
  if (function[0] == 0) return;
  [[maybe_unused]] static const bool served = (add_thread(), true);
  function[1] = reinterpret_cast<Word>(
      new Callback{reinterpret_cast<decltype(Callback::function)>(function[0]), function[1], user_data_at});
  function[0] = reinterpret_cast<Word>(called_by_linux<user_data_at>);
}

}  // namespace

void translate_callback(std::string_view function, Arguments& arguments) {
  if (function.ends_with("DestructorCallback")) translate<1>(&arguments[1]);
  if (function == "clSetEventCallback") translate<2>(&arguments[2]);
  if (function == "clEnqueueSVMFree") translate<3>(&arguments[3]);
}

}  // namespace forwarder
