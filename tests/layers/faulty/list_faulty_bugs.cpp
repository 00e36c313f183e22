// Prints the name, class and description of every bug in the faulty layer, separated by tabs.
#include <dlfcn.h>

#include <cstdio>

int main() {
  void* library = dlopen(FAULTY_LAYER_PATH, RTLD_NOW);
  void* print = library != nullptr ? dlsym(library, "print_faulty_bugs") : nullptr;
  if (print == nullptr) {
    std::fprintf(stderr, "list_faulty_bugs: %s\n", dlerror());
    return 1;
  }
  reinterpret_cast<void (*)()>(print)();
  return std::fflush(stdout) == 0 ? 0 : 1;
}
