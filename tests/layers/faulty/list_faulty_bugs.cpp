// list_faulty_bugs [SET...] prints the name, class, description and set of the faulty layer's bugs, separated by tabs.
// The held-out sets and control are shown only when they are named, or with `all`.
#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  void* library = dlopen(FAULTY_LAYER_PATH, RTLD_NOW);
  void* print = library != nullptr ? dlsym(library, "print_faulty_bugs") : nullptr;
  if (print == nullptr) {
    std::fprintf(stderr, "list_faulty_bugs: %s\n", dlerror());
    return 1;
  }
  const auto print_set = reinterpret_cast<int (*)(const char*)>(print);
  if (argc == 1) print_set(nullptr);
  for (int i = 1; i < argc; ++i) {
    if (print_set(argv[i]) > 0) continue;
    std::fprintf(stderr, "list_faulty_bugs: there is no set '%s'\n", argv[i]);
    return 2;
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
}
