// A missing map amid what else a process does: threads, children, system calls, signals and long loops.
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "tests/checker/bench.hpp"

namespace habits {
namespace {

void read_coarse(Bench& bench, int* memory) {
  if (bench.legal()) bench.map(memory, CL_MAP_READ);
  expect(load(memory) == 1);
  if (bench.legal()) bench.unmap(memory);
}

// Each blocks all signals, as workers often do. They have a context of their own, since one with threads is judged
// less.
void in_threads(Bench& outer) {
  need(outer.claims_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER));
  Bench bench;
  bench.bad_habits = outer.bad_habits;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&bench] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      for (int round = 0; round < 20; ++round) {
        int* const memory = bench.svm();
        read_coarse(bench, memory);
        bench.free(memory);
      }
    });
  }
}

void in_callback(Bench& bench) {
  struct Task {
    int* memory;
    std::atomic<bool> done = false;
  } task{bench.svm()};
  cl_event event = nullptr;
  must(bench.legal() ? clEnqueueSVMMap(bench.queue, CL_FALSE, CL_MAP_READ, task.memory, bytes, 0, nullptr, &event)
                     : clEnqueueMarkerWithWaitList(bench.queue, 0, nullptr, &event));
  const auto read = [](cl_event, cl_int, void* own) {
    expect(load(static_cast<Task*>(own)->memory) == 1);
    static_cast<Task*>(own)->done = true;
  };
  must(clSetEventCallback(event, CL_COMPLETE, read, &task));
  must(clFlush(bench.queue));
  while (!task.done) std::this_thread::yield();
  if (bench.legal()) bench.unmap(task.memory);
  must(clReleaseEvent(event));
  bench.free(task.memory);
}

// A child's copy of the memory is its own.
void beside_children(Bench& bench) {
  int* const block = new_pages();
  cl_mem buffer = bench.buffer(CL_MEM_READ_WRITE, block);
  int* const memory = bench.svm();
  const pid_t child = fork();
  if (child == 0) {
    store(block, 2);
    execl("/bin/sh", "sh", "-c", load(block) == 2 ? "exit 7" : "exit 1", nullptr);
    _exit(1);
  }
  int status = 0;
  expect(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7 && std::system("exit 0") == 0);
  read_coarse(bench, memory);
  bench.free(memory);
  must(clReleaseMemObject(buffer));
  std::free(block);
}

// Reading a file into the host's block is legal, if a write command follows.
void through_system_calls(Bench& bench) {
  int* const block = new_pages();
  std::FILE* const file = std::tmpfile();
  store(block, 5);
  expect(std::fwrite(block, 1, bytes, file) == bytes && std::fflush(file) == 0);
  store(block, 1);
  cl_mem buffer = bench.buffer(CL_MEM_READ_WRITE, block);
  expect(pread(fileno(file), block, bytes, 0) == bytes);
  if (bench.legal()) must(clEnqueueWriteBuffer(bench.queue, buffer, CL_TRUE, 0, bytes, block, 0, nullptr, nullptr));
  bench.launch("twice", buffer);
  bench.finish();
  if (bench.legal()) bench.map(buffer, CL_MAP_READ);
  expect(std::fwrite(block, 1, bytes, file) == bytes && std::fclose(file) == 0);
  if (bench.legal()) bench.unmap(buffer, block);
  expect(bench.first_of(buffer) == 10);
  must(clReleaseMemObject(buffer));
  std::free(block);
}

sigjmp_buf recovery;

// The handler must get the program's own fault, and no other.
template <bool installs_first>
void with_own_handler(Bench& bench) {
  int* memory = installs_first ? nullptr : bench.svm();
  struct sigaction own {};
  struct sigaction before {};
  own.sa_handler = [](int) { siglongjmp(recovery, 1); };
  sigaction(SIGSEGV, &own, &before);
  if (installs_first) memory = bench.svm();
  auto* const closed = static_cast<int*>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  static volatile int stage;
  stage = 0;
  if (sigsetjmp(recovery, 1) == 0) {
    read_coarse(bench, memory);
    stage = 1;
    load(closed);
    stage = 2;
  }
  struct sigaction found {};
  sigaction(SIGSEGV, &before, &found);
  expect(stage == 1 && found.sa_handler == own.sa_handler);
  munmap(closed, bytes);
  bench.free(memory);
}

long peak_kib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

// Rounds of ten calls, as many as HABIT_ROUNDS says. It prints how the process has grown since the first tenth.
void in_a_loop(Bench& bench) {
  const char* const given = std::getenv("HABIT_ROUNDS");
  const long rounds = given != nullptr ? std::atol(given) : 20;
  int* const memory = bench.svm();
  cl_mem buffer = bench.buffer();
  cl_kernel kernel = bench.kernel("maybe_clear");
  const int no = 0;
  long early = 0;
  for (long round = 0; round < rounds; ++round) {
    if (round == rounds / 10) early = peak_kib();
    cl_event event = nullptr;
    void* const scratch = clSVMAlloc(bench.context, CL_MEM_READ_WRITE, 64, 0);
    must(clEnqueueWriteBuffer(bench.queue, buffer, CL_FALSE, 0, sizeof no, &no, 0, nullptr, &event));
    must(clSetKernelArgSVMPointer(kernel, 0, memory));
    must(clSetKernelArg(kernel, 1, sizeof no, &no));
    bench.launch(kernel, 1);
    bench.finish();
    read_coarse(bench, memory);
    must(clReleaseEvent(event));
    clSVMFree(bench.context, scratch);
  }
  if (given != nullptr) std::printf("grown by %ld KiB\n", peak_kib() - early);
  must(clReleaseMemObject(buffer));
  bench.free(memory);
}

}  // namespace

std::vector<Habit> process_habits() {
  return {
      {"in_threads", "svm_without_map", in_threads, trapped},
      {"in_callback", "svm_without_map", in_callback, trapped},
      {"beside_children", "svm_without_map", beside_children, trapped},
      {"through_system_calls", "host_ptr_without_map", through_system_calls},
      {"after_own_handler", "svm_without_map", with_own_handler<true>, trapped},
      {"before_own_handler", "svm_without_map", with_own_handler<false>, trapped},
      {"in_a_loop", "svm_without_map", in_a_loop, trapped},
  };
}

}  // namespace habits
