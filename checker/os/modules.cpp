#include "checker/os/modules.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <set>

#include "checker/os/pages.hpp"
#include "checker/os/process.hpp"

namespace checker::os {
namespace {

struct Image : Module {
  const ElfW(Dyn) * dynamic = nullptr;
  Span read_only;  // once it is relocated
};

struct Redirection {
  const char* name;
  void* real;
  void* replacement;
};

auto& redirections = *new std::vector<Redirection>;
std::array<std::pair<std::atomic<uintptr_t>, std::atomic<uintptr_t>>, 64> driver_spans;
std::atomic<size_t> driver_count;

std::vector<Image> images() {
  std::vector<Image> all;
  const auto add = [](dl_phdr_info* info, size_t, void* list) {
    Image image{{info->dlpi_name, info->dlpi_addr, {UINTPTR_MAX, 0}}};
    for (const auto* header = info->dlpi_phdr; header != info->dlpi_phdr + info->dlpi_phnum; ++header) {
      const Span span = Span::at(image.bias + header->p_vaddr, header->p_memsz);
      if (header->p_type == PT_LOAD)
        image.span = {std::min(image.span.begin, span.begin), std::max(image.span.end, span.end)};
      if (header->p_type == PT_DYNAMIC) image.dynamic = static_cast<const ElfW(Dyn)*>(pointer_to(span.begin));
      if (header->p_type == PT_GNU_RELRO) image.read_only = {page_below(span.begin), page_below(span.end)};
    }
    static_cast<std::vector<Image>*>(list)->push_back(std::move(image));
    return 0;
  };
  dl_iterate_phdr(add, &all);
  return all;
}

bool holds(Span span, uintptr_t address) { return span.begin <= address && address < span.end; }

// It waits until the module is loaded in full, and keeps it so.
std::unique_ptr<void, int (*)(void*)> pin(const Image& image) {
  return {dlopen(image.path.empty() ? nullptr : image.path.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose};
}

void rewrite_slot(const Image& image, uintptr_t slot, const char* name) {
  for (const Redirection& redirection : redirections) {
    if (name[0] != redirection.name[0] || std::strcmp(name, redirection.name) != 0) continue;
    void** const place = static_cast<void**>(pointer_to(slot));
    // It is bound as everywhere else, or not yet. Anything else is the module's own business.
    if (slot % sizeof(void*) != 0 || (*place != redirection.real && !holds(image.span, address_of(*place)))) return;
    const bool sealed = holds(image.read_only, slot);
    if (sealed && mprotect(pointer_to(page_below(slot)), page_size(), PROT_READ | PROT_WRITE) != 0) return;
    if (!sealed && !is_writable(slot)) return;
    std::atomic_ref(*place).store(redirection.replacement);
    if (sealed) mprotect(pointer_to(page_below(slot)), page_size(), PROT_READ);
  }
}

void rewrite_imports(const Image& image) {
  std::map<ElfW(Sxword), uintptr_t> tags;
  for (const ElfW(Dyn)* entry = image.dynamic; entry != nullptr && entry->d_tag != DT_NULL; ++entry)
    tags[entry->d_tag] = entry->d_un.d_val;
  // The dynamic linker adds the bias to these only where it can write them.
  const auto address = [&](int tag) { return holds(image.span, tags[tag]) ? tags[tag] : tags[tag] + image.bias; };
  const auto* const symbols = static_cast<const ElfW(Sym)*>(pointer_to(address(DT_SYMTAB)));
  const auto* const names = static_cast<const char*>(pointer_to(address(DT_STRTAB)));
  const auto walk = [&](int table, int size, bool with_addend) {
    const size_t step = with_addend ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    for (uintptr_t at = address(table), end = at + tags[size]; at < end; at += step) {
      const auto& relocation = *static_cast<const ElfW(Rel)*>(pointer_to(at));
      const size_t index = relocation.r_info >> (sizeof(void*) == 8 ? 32 : 8);
      if (index != 0 && symbols[index].st_shndx == SHN_UNDEF)
        rewrite_slot(image, image.bias + relocation.r_offset, names + symbols[index].st_name);
    }
  };
  walk(DT_JMPREL, DT_PLTRELSZ, tags[DT_PLTREL] == DT_RELA);
  walk(DT_RELA, DT_RELASZ, true);
  walk(DT_REL, DT_RELSZ, false);
}

void add_driver_span(Span span) {
  const size_t place = driver_count++;
  if (place >= driver_spans.size()) return;
  driver_spans[place].first = span.begin;
  driver_spans[place].second = span.end;
}

}  // namespace

Module module_at(uintptr_t address) {
  for (const Image& image : images()) {
    if (!holds(image.span, address)) continue;
    std::error_code ignored;
    return {image.path.empty() ? program_path() : std::filesystem::absolute(image.path, ignored).string(), image.bias,
            image.span};
  }
  return {};
}

bool in_executable(uintptr_t address) {
  static const Span span = images().front().span;
  return holds(span, address);
}

bool in_libc(uintptr_t address) {
  static const Span span = module_at(address_of(gnu_get_libc_version())).span;
  return holds(span, address);
}

bool in_layer(uintptr_t address) {
  static const Span span = module_at(address_of(&driver_count)).span;
  return holds(span, address);
}

void note_driver_at(uintptr_t address) {
  if (const Span span = in_driver(address) ? Span{} : module_at(address).span; !span.empty()) add_driver_span(span);
}

bool in_driver(uintptr_t address) {
  return std::ranges::any_of(driver_spans, [&](const auto& span) { return holds({span.first, span.second}, address); });
}

// An executable at a fixed address may answer with a stub that leads through its own table, and so back to the layer.
void* definition_of(const char* name) {
  void* const first = dlsym(RTLD_DEFAULT, name);
  Dl_info info;
  void* symbol = nullptr;
  if (first == nullptr || !in_executable(address_of(first))) return first;
  if (dladdr1(first, &info, &symbol, RTLD_DL_SYMENT) != 0 && symbol != nullptr &&
      static_cast<const ElfW(Sym)*>(symbol)->st_shndx != SHN_UNDEF)
    return first;
  for (const Image& image : images()) {
    const auto handle = image.path.empty() ? decltype(pin(image))(nullptr, dlclose) : pin(image);
    void* const found = handle ? dlsym(handle.get(), name) : nullptr;
    if (holds(image.span, address_of(found))) return found;
  }
  return nullptr;
}

void* redirect(const char* name, void* replacement) {
  void* const real = definition_of(name);
  if (real != nullptr) redirections.push_back({name, real, replacement});
  return real;
}

void adopt_new_modules(bool of_driver) {
  static std::atomic<unsigned long long> adopted_loads;
  static std::atomic_flag busy;
  static auto& adopted = *new std::set<std::pair<uintptr_t, std::string>>;
  unsigned long long loads = 0;
  dl_iterate_phdr([](dl_phdr_info* info, size_t,
                     void* count) { return *static_cast<unsigned long long*>(count) = info->dlpi_adds, 1; },
                  &loads);
  if (loads == adopted_loads || busy.test_and_set()) return;
  std::set<std::pair<uintptr_t, std::string>> present;
  for (const Image& image : images()) {
    if (adopted.contains(*present.emplace(image.bias, image.path).first) || in_layer(image.span.begin)) continue;
    if (of_driver) add_driver_span(image.span);
    const auto handle = pin(image);
    link_map* map = nullptr;
    if (handle && dlinfo(handle.get(), RTLD_DI_LINKMAP, &map) == 0 && map->l_addr == image.bias) rewrite_imports(image);
  }
  adopted = std::move(present);
  adopted_loads = loads;
  busy.clear();
}

}  // namespace checker::os
