#include "harness/repro/recording/places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/cl/signatures.hpp"
#include "harness/os/pages.hpp"

namespace svmcheck::repro {
namespace {

constexpr std::size_t most_literal_bytes = 64 << 10;
// As host_memory() in c/support.c and HostBlock have it.
constexpr std::size_t guard_size = 64;
constexpr std::uint8_t guard_value = 0xa7;

Bytes bytes_at(std::uintptr_t start, std::size_t size) { return {cl::from_number<const std::uint8_t*>(start), size}; }

std::size_t room_behind(std::uintptr_t end) { return (os::page_size() - end % os::page_size()) % os::page_size(); }

// The offset of each part that is the program's.
std::vector<std::size_t> row_offsets(const Rows& rows) {
  std::vector<std::size_t> offsets;
  for (std::size_t z = 0; z < rows.slices; ++z) {
    for (std::size_t y = 0; y < rows.rows; ++y) offsets.push_back(z * rows.slice_pitch + y * rows.row_pitch);
  }
  return offsets;
}

}  // namespace

Bytes Place::bytes() const { return bytes_at(start, size); }

std::string Place::expression(std::uintptr_t address) const {
  std::string text = name;
  std::size_t rest = address - start;
  if (rows.slices > 1 && rows.slice_pitch > 0) {
    text += fmt::format(" + {} * {}", rest / rows.slice_pitch, rows.slice_name);
    rest %= rows.slice_pitch;
  }
  if (rows.rows > 1 && rows.row_pitch > 0) {
    text += fmt::format(" + {} * {}", rest / rows.row_pitch, rows.row_name);
    rest %= rows.row_pitch;
  }
  return rest == 0 ? text : fmt::format("{} + {}", text, rest);
}

void Places::add_block(Bytes block) { blocks_[cl::to_number(block.data())] = block.size(); }

void Places::drop_block(Bytes block) {
  const std::uintptr_t start = cl::to_number(block.data());
  blocks_.erase(start);
  end(Place::Sort::block, start);
  // A driver that keeps the rule has no mapping of it left.
  places_.remove_if([&](const Place& place) {
    return place.sort != Place::Sort::block && place.start >= start && place.start < start + block.size();
  });
}

void Places::seal_block(Bytes block) {
  const std::string name = name_for_call(cl::to_number(block.data()), block.size(), false);
  note_host_writes();
  if (!name.empty()) script_.act(fmt::format("make_read_only({}, {})", name, block.size()), name);
}

void Places::add(Place place) {
  const auto taken = std::ranges::find_if(places_, [&](const Place& other) {
    return other.alive && other.sort == Place::Sort::allocation && other.start == place.start &&
           other.name.starts_with("svm");
  });
  if (place.name.starts_with("svm") && place.sort == Place::Sort::allocation && taken != places_.end()) {
    // From here on an address would have two names, and the fault has shown already.
    script_.add({.form = Form::check,
                 .text = place.name + " != " + taken->name,
                 .broken = true,
                 .finding = "Memory in use was allocated again."});
    script_.close();
  }
  if (place.watched) place.known.assign(place.bytes().begin(), place.bytes().end());
  places_.push_front(std::move(place));
}

void Places::end(Place::Sort sort, std::uintptr_t start, std::uint64_t map) {
  const auto found = std::ranges::find_if(places_, [&](const Place& place) {
    return place.alive && place.sort == sort && place.start == start && place.map == map;
  });
  if (found == places_.end()) return;
  found->alive = found->watched = false;
  found->known = {};
}

Places::Blocks::const_iterator Places::block_at(std::uintptr_t address) const {
  auto block = blocks_.upper_bound(address);
  if (block == blocks_.begin()) return blocks_.end();
  --block;
  return address - block->first <= block->second ? block : blocks_.end();
}

Place* Places::named_at(std::uintptr_t address, bool through_mappings) {
  const auto rank = [&](const Place& place) {
    if (!place.holds(address) && address != place.start + place.size) return 0;
    if (!place.alive && place.sort == Place::Sort::block) return 0;
    const bool mapping = place.sort == Place::Sort::mapping;
    if (!place.holds(address) || !place.alive) return place.alive || !mapping ? 2 : 1;
    return !mapping ? 4 : !through_mappings ? 3 : place.start == address ? 6 : 5;
  };
  const auto best = std::ranges::max_element(places_, {}, rank);
  const bool hidden_block = is_in_block(address) && best != places_.end() && rank(*best) < 3 &&
                            !(best->alive && best->sort == Place::Sort::block);
  return best == places_.end() || rank(*best) == 0 || hidden_block ? nullptr : &*best;
}

Place& Places::show(Place::Sort sort, std::uintptr_t start, std::size_t size, bool with_contents) {
  // A driver may remember an address, so a block that gets the last one's keeps it. Not so where the driver had a claim
  // to the last: its callback let that one go, and the file does not wait for it.
  const auto earlier = std::ranges::find_if(places_, [&](const Place& place) {
    return place.sort == sort && place.start == start && place.size == size && place.only_lent;
  });
  const bool reused = earlier != places_.end();
  const std::string name = reused ? earlier->name : script_.new_variable("host");
  if (reused) places_.erase(earlier);
  if (!reused) script_.act(fmt::format("{} = host_memory({}, {})", name, size, room_behind(start + size)), name);
  add({sort, start, size, name, true});
  Place& place = places_.front();
  place.watched = sort == Place::Sort::block;
  const bool as_made = !reused && std::ranges::count(place.known, guard_value) == std::ssize(place.known);
  if (with_contents && !as_made) note_write(place, 0, place.bytes(), 0, size);
  return place;
}

std::string Places::name_of(std::uintptr_t address, bool through_mappings) {
  // Most words of data are no address, and this tells them quickly.
  if (address < os::page_size() || static_cast<std::uint64_t>(address) >> 57 != 0) return "";
  if (Place* place = named_at(address, through_mappings)) {
    catch_up(*place);
    place->only_lent = false;
    return place->expression(address);
  }
  const auto block = block_at(address);
  return block == blocks_.end() ? "" : show(Place::Sort::block, block->first, block->second, true).expression(address);
}

AddressNamer Places::namer() {
  return [this](std::uintptr_t address) {
    const std::string handle = name_handle_(address);
    return handle.empty() ? name_of(address, false) : handle;
  };
}

std::string Places::name_for_call(std::uintptr_t address, std::size_t size, bool lent) {
  Place* const place = named_at(address, true);
  const bool others = place != nullptr && place->sort == Place::Sort::other_host_memory;
  if (!others && (place != nullptr || is_in_block(address))) {
    const bool was_only_lent = place == nullptr || place->only_lent;
    std::string name = name_of(address);
    if (Place* const named = named_at(address, true)) named->only_lent = was_only_lent && lent;
    return name;
  }
  // Nothing tells when such memory goes away, so it is looked at only while a call is given it.
  if (others && address + size <= place->start + place->size && os::is_readable(place->bytes().data(), place->size)) {
    note_writes(*place);
    return place->expression(address);
  }
  if (!os::is_readable(bytes_at(address, size).data(), size)) return "";
  return show(Place::Sort::other_host_memory, address, size, true).name;
}

std::string Places::name_of_bytes(Bytes bytes) {
  if (Place* place = named_at(cl::to_number(bytes.data()), true); place != nullptr && place->alive) {
    catch_up(*place);
    return place->expression(cl::to_number(bytes.data()));
  }
  for (const Place& place : places_) {
    if (!place.alive || place.spoiled || !(place.watched || place.sort == Place::Sort::mapping)) continue;
    const Bytes all = place.bytes();
    const auto found = std::search(all.begin(), all.end(), bytes.begin(), bytes.end());
    if (found != all.end()) return place.expression(cl::to_number(&*found));
  }
  return "";
}

void Places::write(const std::vector<Piece>& pieces, const std::function<std::string(std::size_t)>& place_of,
                   const std::string& feeds) {
  if (pieces.empty()) script_.add({.feeds = feeds, .obstacle = "the host writes much data that follow no pattern"});
  for (const Piece& piece : pieces) script_.act(piece.written_at(place_of(piece.offset)), feeds);
}

void Places::note_write(Place& place, std::size_t row, Bytes bytes, std::size_t from, std::size_t to) {
  if (from == to) return;
  const std::uintptr_t start = place.start + row;
  const bool own = place.sort == Place::Sort::block || place.sort == Place::Sort::other_host_memory;
  write(
      pieces_of(bytes, from, to, start % sizeof(void*), namer(), most_literal_bytes),
      [&](std::size_t offset) { return place.expression(start + offset); }, own ? place.name : "");
  // Each write is told once, under the newest name that its memory has.
  for (Place& other : places_) accept(other, bytes.subspan(from, to - from));
}

void Places::accept(Place& place, Bytes changed) {
  const std::uintptr_t start = cl::to_number(changed.data());
  const std::uintptr_t first = std::max(start, place.start);
  const std::uintptr_t last = std::min(start + changed.size(), place.start + place.known.size());
  if (first < last) std::ranges::copy(bytes_at(first, last - first), place.known.begin() + (first - place.start));
}

void Places::note_spoiling(Place& place) {
  const Bytes now = place.bytes();
  if (place.spoiled || std::ranges::equal(now, place.known)) return;
  const std::size_t from = std::ranges::mismatch(now, place.known).in1 - now.begin();
  const std::size_t to = now.rend() - std::mismatch(now.rbegin(), now.rend(), place.known.rbegin()).first;
  std::fill(place.known.begin() + from, place.known.begin() + to, 0);
  script_.act(fmt::format("memset({}, 0, {})", place.expression(place.start + from), to - from), place.name);
  place.spoiled = true;
}

void Places::catch_up(Place& place) {
  // Its bytes may hold its own address.
  if (!place.watched || !std::exchange(place.only_lent, false)) return;
  note_writes(place);
  place.only_lent = true;
  place.spoiled = false;
}

void Places::note_writes(Place& place) {
  if (!device_idle_ && place.sort == Place::Sort::block) {
    for (const auto& [buffer, memory] : buffers_) accept(place, memory);
  }
  if (std::ranges::equal(place.bytes(), place.known)) return;
  for (const std::size_t row : row_offsets(place.rows)) {
    const Bytes now = place.bytes().subspan(row, place.rows.width > 0 ? place.rows.width : place.size);
    const auto differs = [&](std::size_t i) { return now[i] != place.known[row + i]; };
    for (std::size_t from = 0; from < now.size(); ++from) {
      if (!differs(from)) continue;
      // Three equal bytes in a row are no chance.
      std::size_t to = from + 1;
      for (std::size_t i = to; i < std::min(now.size(), to + 3); ++i) to = differs(i) ? i + 1 : to;
      note_write(place, row, now, from, to);
      from = to - 1;
    }
  }
}

void Places::note_copy(Bytes to, std::uintptr_t from) {
  const Place* const source = named_at(from, true);
  const std::uintptr_t start = cl::to_number(to.data());
  const auto block = block_at(start);
  if (source == nullptr || !source->alive || block == blocks_.end()) return;
  Place* target = named_at(start, false);
  if (target == nullptr) target = &show(Place::Sort::block, block->first, block->second, false);
  if (!target->watched) return;
  std::ranges::copy(to, target->known.begin() + (start - target->start));
  script_.act(
      fmt::format("memcpy({} + {}, {}, {})", target->name, start - target->start, source->expression(from), to.size()),
      target->name);
}

void Places::note_host_writes() {
  for (Place& place : places_) {
    if (place.watched) place.only_lent ? note_spoiling(place) : note_writes(place);
  }
}

void Places::accept_changes() {
  for (Place& place : places_) {
    const bool unwatched = place.sort == Place::Sort::other_host_memory;
    if ((place.watched && !place.spoiled) || (unwatched && os::is_readable(place.bytes().data(), place.size)))
      std::ranges::copy(place.bytes(), place.known.begin());
  }
}

std::string Places::damaged_guards() const {
  const auto untouched = [](std::uintptr_t start, std::size_t size) {
    return std::cmp_equal(std::ranges::count(bytes_at(start, size), guard_value), size);
  };
  for (const Place& place : places_) {
    if (!place.alive || place.sort != Place::Sort::block) continue;
    const std::size_t room = room_behind(place.start + place.size);
    if (!untouched(place.start - guard_size, guard_size) || !untouched(place.start + place.size, room))
      return fmt::format("untouched({0} - {1}, {1}) && untouched({0} + {2}, {3})", place.name, guard_size, place.size,
                         room);
  }
  return "";
}

}  // namespace svmcheck::repro
