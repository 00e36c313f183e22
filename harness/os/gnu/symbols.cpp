#include "harness/os/symbols.hpp"

#include <link.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

namespace svmcheck::os {
namespace {

class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : size_(std::filesystem::file_size(path, error_)) {
    if (!error_) file_.open(path, std::ios::binary);
  }

  // Empty unless the file holds them all.
  template <class Entry>
  std::vector<Entry> entries(std::uint64_t offset, std::uint64_t bytes) {
    if (error_ || offset > size_ || bytes > size_ - offset) return {};
    std::vector<Entry> all(bytes / sizeof(Entry));
    file_.seekg(offset).read(reinterpret_cast<char*>(all.data()), all.size() * sizeof(Entry));
    return file_ ? all : std::vector<Entry>();
  }

  std::string text_at(std::uint64_t offset) {
    std::string text;
    std::getline(file_.seekg(offset), text, '\0');
    return text;
  }

 private:
  std::error_code error_;
  std::uint64_t size_;
  std::ifstream file_;
};

}  // namespace

std::map<std::uint64_t, std::string> functions_at(const std::string& module, const std::set<std::uint64_t>& addresses) {
  ElfFile file(module);
  const auto headers = file.entries<ElfW(Ehdr)>(0, sizeof(ElfW(Ehdr)));
  if (headers.empty() || std::memcmp(headers[0].e_ident, ELFMAG, SELFMAG) != 0) return {};
  const auto sections = file.entries<ElfW(Shdr)>(headers[0].e_shoff, headers[0].e_shnum * sizeof(ElfW(Shdr)));
  // On 32-bit Arm the lowest bit marks Thumb code.
  const std::uint64_t mark = headers[0].e_machine == EM_ARM ? 1 : 0;
  std::map<std::uint64_t, std::string> names;
  for (const auto& table : sections) {
    if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) || table.sh_link >= sections.size()) continue;
    for (const auto& symbol : file.entries<ElfW(Sym)>(table.sh_offset, table.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      const std::uint64_t start = symbol.st_value & ~mark;
      for (auto at = addresses.lower_bound(start); at != addresses.end() && *at - start < symbol.st_size; ++at) {
        if (!names.contains(*at)) names[*at] = file.text_at(sections[table.sh_link].sh_offset + symbol.st_name);
      }
    }
  }
  return names;
}

}  // namespace svmcheck::os
