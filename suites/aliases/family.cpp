#include "suites/aliases/family.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/sources.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/rectangle.hpp"

namespace svmcheck {
namespace {

constexpr cl_mem_flags bars_host_writes = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags bars_host_reads = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags bars_kernel_changes = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

Access access_by(Use use, unsigned traits, cl_mem_flags barring) {
  return {
      name_of(use), writes(use), traits, barring,
      [use](Aliases& /*aliases*/, const View& view, cl::On on, Range range) { (*view.traffic)->run(use, on, range); }};
}

// Up to three rows of the range, each short of the pitch.
Rectangle rows_of(std::size_t from, Range to) {
  const std::size_t rows = std::min<std::size_t>(to.size, 3), pitch = to.size / rows;
  return {{pitch - pitch / 8, rows, 1}, {{from, 0, 0}, pitch}, {{to.offset, 0, 0}, pitch}};
}

Range second_half(Range range) { return {range.end() - range.size / 2, range.size / 2}; }

}  // namespace

bool Access::fits(const View& view) const {
  const Kind& kind = view.memory().kind();
  const bool by_host = name == name_of(Use::host_write) || name == name_of(Use::host_read);
  return kind.has(traits) && (view.flags & barring) == 0 && (!by_host || allows(kind, Use::host_read));
}

const std::vector<Access>& all_accesses() {
  static const std::vector<Access> accesses{
      access_by(Use::write, 0, bars_host_writes),
      access_by(Use::write_rectangle, trait::buffer_calls, bars_host_writes),
      access_by(Use::copy_in, 0, 0),
      access_by(Use::fill, trait::fills, 0),
      access_by(Use::kernel_write, 0, bars_kernel_changes),
      access_by(Use::host_write, 0, bars_host_writes),
      {"copy_rect_in", true, trait::buffer_calls, 0,
       [](Aliases& all, const View& view, cl::On on, Range range) {
         copy_rectangle(on, all.donor_, view.memory(), rows_of(all.test_.random().below(all.unit_), range));
       },
       true},
      {"copy_within", true, 0, 0,
       [](Aliases& /*all*/, const View& view, cl::On on, Range range) {
         view.memory().copy_from(on, second_half(range), view.memory(), range.offset);
       }},
      {"second_argument", true, 0, CL_MEM_READ_ONLY,
       [](Aliases& all, const View& view, cl::On on, Range range) {
         all.carry(on, all.donor_, all.test_.random().below(all.unit_), view.memory(), range);
       }},
      {"both_arguments", true, 0, bars_kernel_changes,
       [](Aliases& all, const View& view, cl::On on, Range range) {
         all.carry(on, view.memory(), range.offset, view.memory(), second_half(range));
       }},
      {"task", true, 0, CL_MEM_READ_ONLY,
       [](Aliases& all, const View& view, cl::On on, Range range) {
         all.carry(on, all.donor_, all.test_.random().below(all.unit_), view.memory(),
                   {range.offset, std::min<std::size_t>(range.size, 64)}, true);
       }},
      {"before_inner_pointer", true, trait::pointers, CL_MEM_READ_ONLY,
       [](Aliases& all, const View& view, cl::On on, Range range) {
         const Range before{range.offset, range.size - 1};
         const std::size_t from = all.test_.random().below(all.unit_);
         Launch& carry = all.kernel("carry_backward", all.donor_, view.memory());
         carry.with(all.donor_, PointerInto{view.memory(), before.end()}, from, before.size);
         view.memory().given_by(carry.run(on, before.size), all.donor_.expected().part({from, before.size}),
                                before.offset);
       }},
      {"write_through_pointer", true, trait::pointers, bars_kernel_changes,
       [](Aliases& all, const View& /*view*/, cl::On on, Range /*range*/) {
         all.changing_->run(*all.follow_changing_, on);
       }},
      {"write_in_place", true, trait::host_ptr, bars_host_writes,
       [](Aliases& all, const View& view, cl::On on, Range range) {
         check(cl::api::clFinish(on.queue));
         const std::span<Byte> host(view.memory().raw().host_pointer() + range.offset, range.size);
         fill_pattern(host, all.test_.random().next());
         const HostBlock sent(host);
         view.memory().given_by(check(view.memory().raw().write({on.queue, CL_TRUE}, range, host.data())), sent,
                                range.offset);
         check(cl::api::clFinish(on.queue));
       }},
      access_by(Use::read, 0, bars_host_reads),
      access_by(Use::read_rectangle, trait::buffer_calls, bars_host_reads),
      access_by(Use::copy_out, 0, 0),
      access_by(Use::kernel_read, 0, CL_MEM_WRITE_ONLY),
      access_by(Use::host_read, 0, bars_host_reads),
      {"copy_rect_out", false, trait::buffer_calls, 0,
       [](Aliases& all, const View& view, cl::On on, Range range) {
         copy_rectangle(on, view.memory(), all.seen_, rows_of(range.offset, all.next_place(range.size)));
       },
       true},
      {"constant_argument", false, 0, CL_MEM_WRITE_ONLY,
       [](Aliases& all, const View& view, cl::On on, Range range) {
         const Range place = all.next_place(range.size);
         Launch& carry = all.kernel("carry_constant", view.memory(), all.seen_);
         carry.with(view.memory(), all.seen_, range.offset, place.offset, range.size);
         all.seen_.given_by(carry.run(on, range.size), view.memory().expected().part(range), place.offset);
       }},
      {"read_in_place", false, trait::host_ptr, bars_host_reads,
       [](Aliases& /*all*/, const View& view, cl::On on, Range range) {
         check(cl::api::clFinish(on.queue));
         const std::span<Byte> host(view.memory().raw().host_pointer() + range.offset, range.size);
         const char* call = check(view.memory().raw().read({on.queue, CL_TRUE}, range, host.data()));
         view.memory().expect_equal(host, range.offset, std::string(call) + " gave");
       }},
      {"read_through_pointer", false, trait::pointers, CL_MEM_WRITE_ONLY,
       [](Aliases& all, const View& /*view*/, cl::On on, Range /*range*/) {
         all.pointing_->run(*all.follow_pointing_, on);
         all.pointing_->table().expect_read_gives(on.queue);
       }}};
  return accesses;
}

const Access& access_named(std::string_view name) {
  const auto found = std::ranges::find(all_accesses(), name, &Access::name);
  if (found == all_accesses().end()) throw std::logic_error("no access is called " + std::string(name));
  return *found;
}

std::string Touch::words() const { return fmt::format("{} through {}", access->name, view->name); }

Aliases::Aliases(Case& test, cl_mem_flags flags)
    : test_(test),
      unit_(std::max<std::size_t>(test.device().base_alignment, 512)),
      donor_(test.allocate(kind_named("buffer"), 6 * unit_)),
      seen_(test.allocate(kind_named("buffer"), 10 * unit_)) {
  // The middle of the whole, where a pointer is followed to, lies in the core.
  views_.push_back(
      {"the whole", {0, 5 * unit_}, flags, &brief_traffic(test, test.kind(), 5 * unit_, test.queue(), flags)});
  (*whole().traffic)->prepare(test.queue(), 2 * whole().range.size);
  Memory& memory = whole().memory();
  if (test.kind().has(trait::buffer_calls)) parent_ = &whole();
  if (!test.kind().has(trait::pointers)) return;
  follow_pointing_ = &pointing_.emplace(test, kind_named("buffer"), std::vector{&memory}, Indirect::Access::read)
                          .kernel()
                          .reach({&memory});
  follow_changing_ = &changing_.emplace(test, kind_named("buffer"), std::vector{&memory}).kernel().reach({&memory});
}

const View& Aliases::adopt(const char* name, Range range, cl_mem_flags flags, cl_mem buffer) {
  auto& traffic = traffic_over(test_, buffer, whole().memory().expected().part(range));
  return views_.emplace_back(View{name, range, flags | whole().flags, &traffic});
}

const View& Aliases::add_view(const char* name, Range range, cl_mem_flags flags) {
  if (parent_ == nullptr) {
    const Range start{0, 4 * unit_};
    parent_ = &adopt("a buffer over the SVM", start, 0,
                     check(cl::api::clCreateBuffer(test_.context().get(), CL_MEM_USE_HOST_PTR | whole().flags,
                                                   start.size, whole().memory().address())));
  }
  return adopt(name, range, flags, check(make_sub_buffer(parent_->memory().buffer(), range, flags)));
}

void Aliases::add_usual_views() {
  if (test_.kind().has(trait::usm_calls)) return;
  add_view("a sub-buffer", core());
  if (parent_ == &whole()) add_view("a larger sub-buffer", around_core());
}

void Aliases::drop_view() {
  if (parent_ == &views_.back()) parent_ = nullptr;
  views_.back().traffic->reset();
  views_.pop_back();
}

std::vector<Touch> Aliases::touches(bool writing) const {
  std::vector<Touch> all;
  for (const Access& access : all_accesses()) {
    for (const View& view : views_) {
      if (access.delicate && !daring_ && (&view != parent_ || test_.kind().has(trait::view))) continue;
      if (access.writes == writing && access.fits(view)) all.push_back({&access, &view});
    }
  }
  return all;
}

void Aliases::run(const Touch& touch, cl::On on, Range range) {
  const View& view = *touch.view;
  const std::size_t start = std::max(range.offset, view.range.offset);
  touch.access->run(*this, view, on, {start - view.range.offset, std::min(range.end(), view.range.end()) - start});
  if (!touch.access->writes) return;
  const char* call = view.memory().last_call();
  if (&view != &whole()) whole().memory().given_by(call, view.memory().expected(), view.range.offset);
  for (const View& other : views_) {
    if (&other == &view || &other == &whole()) continue;
    other.memory().given_by(call, whole().memory().expected().part(other.range));
  }
}

Range Aliases::some_of_core() {
  const std::size_t step = test_.random().below(2) == 0 ? 1 : 32;
  const std::size_t size = 32 + test_.random().below(unit_ / 2) / step * step;
  return {core().offset + test_.random().below(unit_ - size) / step * step, size};
}

bool Aliases::must_settle() const {
  return seen_so_far_ > 0 ||
         std::ranges::any_of(views_, [](const View& view) { return (*view.traffic)->has_witnessed(); });
}

void Aliases::settle(cl_command_queue queue) {
  for (const View& view : views_) (*view.traffic)->settle(queue);
  if (std::exchange(seen_so_far_, 0) > 0) seen_.expect_read_gives(queue);
}

Launch& Aliases::kernel(const char* name, const Memory& from, const Memory& to) {
  Launch*& kernel = kernels_[{name, from.kind().has(trait::pointers), to.kind().has(trait::pointers)}];
  if (kernel == nullptr) kernel = &test_.kernel("bytes.cl", name);
  return *kernel;
}

void Aliases::carry(cl::On on, const Memory& from, std::size_t offset, Memory& to, Range range, bool as_task) {
  Launch& launch = kernel("carry", from, to).with(from, to, offset, range.offset, range.size);
  const char* call = as_task ? check(cl::api::clEnqueueTask(on.queue, launch.get(), SVMCHECK_EVENTS(on)))
                             : launch.run(on, (range.size + 63) / 64);
  to.given_by(call, from.expected().part({offset, range.size}), range.offset);
}

Range Aliases::next_place(std::size_t size) {
  if (seen_so_far_ + size > seen_.size()) throw std::logic_error("aliases were read too often without a settle()");
  return {std::exchange(seen_so_far_, seen_so_far_ + size), size};
}

}  // namespace svmcheck
