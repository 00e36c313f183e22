// Several memories, kernels and queues at once, which come and go. The other cases of this folder enumerate what can
// happen to one memory; these draw by lot what happens between several.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/sources.hpp"
#include "suites/exec_info/indirect.hpp"
#include "suites/lifetime/errands.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule order_outlasts_bustle{
    "residency.one_by_one_amid_others", FaultClass::data, section::memory_order, "1.2",
    "Commands that queues and events put in order have the effect of running one by one, whichever memories, kernels "
    "and queues are made, rearranged and released among them."};

class Bustle {
 public:
  static constexpr std::size_t window = 14;

  Bustle(Case& test, std::size_t size) : test_(test), random_(test.random()), size_(size) {
    queues_.push_back(test.context().make_queue());
    for (std::unique_ptr<Traffic>& member : members_) member = newcomer();
    for (Carrier& carrier : carriers_) renew(carrier, false);
    if (!test.kind().has(trait::declared)) return;
    indirect_.emplace(test, kind_named("buffer"), std::vector{&memory(0), &memory(1)});
    follow_ = &indirect_->kernel();
  }
  Bustle(const Bustle&) = delete;
  Bustle& operator=(const Bustle&) = delete;
  ~Bustle() {
    for (std::unique_ptr<Traffic>& member : members_) member->memory().raw().unmap_all();
    for (const cl::Queue& queue : queues_) cl::api::clFinish(queue.get());
  }

  // A few sorts of move only, so that each often meets the others and itself.
  void play_scene() {
    static constexpr std::array moves{&Bustle::carry,          &Bustle::carry,        &Bustle::copy,
                                      &Bustle::follow,         &Bustle::migrate,      &Bustle::map_or_unmap,
                                      &Bustle::map_or_unmap,   &Bustle::run_errand,   &Bustle::replace_memory,
                                      &Bustle::replace_kernel, &Bustle::change_queue, &Bustle::change_queue,
                                      &Bustle::release_queue,  &Bustle::wait};
    const Uses uses = uses_of(test_.kind());
    const std::array chosen_uses{pick(uses), pick(uses), pick(uses)};
    const std::array chosen_moves{pick(moves), pick(moves), pick(moves)};
    for (int round = 0; round < 2; ++round) {
      history() = "Since the last look at all four memories:";
      for (std::size_t step = 0; step < window; ++step)
        random_.below(2) == 0 ? use(pick(chosen_uses)) : (this->*pick(chosen_moves))();
      look();
    }
  }

 private:
  struct Carrier {
    std::optional<Launch> launch;
    std::array<std::size_t, 2> members{0, 1};
  };
  struct OpenMap {
    std::size_t member;
    Mapping mapping;
  };

  template <class List>
  typename List::value_type pick(const List& list) {
    return list[random_.below(list.size())];
  }
  template <class... Values>
  static void tell(fmt::format_string<Values...> format, Values&&... values) {
    history() += " " + fmt::format(format, std::forward<Values>(values)...) + ";";
  }

  cl_command_queue queue() const { return queues_[current_].get(); }
  Memory& memory(std::size_t member) const { return members_.at(member)->memory(); }
  bool is_mapped(std::size_t member) const { return open_ && open_->member == member; }

  // Most often the same again, and never one that is mapped.
  std::size_t some_member() {
    while (is_mapped(last_) || random_.below(3) == 0) last_ = random_.below(members_.size());
    return last_;
  }
  std::size_t member_other_than(std::size_t member) {
    std::size_t other = member;
    while (other == member || is_mapped(other)) other = random_.below(members_.size());
    return other;
  }
  // It fits every member. Often it is the last one again, or follows that.
  Range some_range() {
    const std::size_t least = size_ * 3 / 4, draw = random_.below(4);
    if (draw == 1 && range_.end() + range_.size <= least) range_.offset = range_.end();
    if (draw > 1) range_ = {random_.below(least / 2), 1 + random_.below(std::min<std::size_t>(least / 2, 3000))};
    return range_;
  }

  std::unique_ptr<Traffic> newcomer() {
    HostBlock contents = test_.pattern(size_ - random_.below(2) * random_.below(size_ / 4));
    std::unique_ptr<Allocation> allocation = create_allocation({test_.kind(), test_.context(), queue(), contents});
    return std::make_unique<Traffic>(test_, std::move(allocation), std::move(contents));
  }

  void renew(Carrier& carrier, bool cloning) {
    cl::Context& context = test_.context();
    carrier.launch.emplace(
        context, cloning ? carrier.launch->clone() : context.make_kernel(kernels::source("bytes.cl"), "carry"));
    if (!cloning) carrier.launch->with(memory(carrier.members[0]), memory(carrier.members[1]));
  }

  void use(Use use) {
    const std::size_t member = some_member();
    const bool witnessed = use == Use::copy_out || use == Use::kernel_read;
    Range range = random_.below(4) == 0 ? memory(member).whole() : some_range();
    if (witnessed) range.size = std::min<std::size_t>(range.size, 1_KiB);
    tell("a {} of {}", name_of(use), member);
    members_.at(member)->run(use, {queue(), use == Use::read && random_.below(3) == 0}, range);
  }

  void carry() {
    Carrier& carrier = carriers_.at(random_.below(3) / 2);
    std::array wanted = carrier.members;
    const std::size_t draw = random_.below(4);
    if (draw == 0) std::swap(wanted[0], wanted[1]);
    if (draw == 1 || is_mapped(wanted[0])) wanted[0] = member_other_than(wanted[1]);
    if (draw == 2 || is_mapped(wanted[1])) wanted[1] = member_other_than(wanted[0]);
    for (cl_uint i = 0; i < 2; ++i) {
      if (std::exchange(carrier.members.at(i), wanted.at(i)) != wanted.at(i))
        carrier.launch->set(i, memory(wanted.at(i)));
    }
    const Range range = some_range();
    const std::size_t from = random_.below(range.offset + 1);
    cl_uint index = 2;
    for (const std::size_t value : {from, range.offset, range.size}) carrier.launch->set(index++, value);
    tell("a kernel from {} to {}", wanted[0], last_ = wanted[1]);
    const char* call = carrier.launch->run({queue()}, (range.size + 63) / 64);
    memory(wanted[1]).given_by(call, memory(wanted[0]).expected().part({from, range.size}), range.offset);
  }

  void copy() {
    const std::size_t from = some_member(), to = member_other_than(from);
    const Range range = some_range();
    tell("a copy from {} to {}", from, to);
    memory(to).copy_from({queue()}, range, memory(from), random_.below(2) * range.offset);
    if (random_.below(2) == 0) last_ = to;
  }

  void follow() {
    if (!indirect_) return carry();
    const std::size_t first = some_member(), second = member_other_than(first);
    const std::vector targets{&memory(first), &memory(second)};
    tell("a kernel that follows pointers into {} and {}", first, second);
    if (!std::exchange(declared_, true) || targets != indirect_->targets()) {
      check(cl::api::clFinish(queue()));
      indirect_->point_at(targets);
      test_.finish();
      follow_->reach(targets);
    }
    indirect_->run(*follow_, {queue()});
  }

  void migrate() {
    if (!test_.kind().has(trait::migrates | trait::maps) || test_.device().version < 210) return;
    const bool to_host = random_.below(2) == 0;
    tell("a migration of {} to the {}", some_member(), to_host ? "host" : "device");
    memory(last_).migrate({queue()}, to_host ? CL_MIGRATE_MEM_OBJECT_HOST : 0);
  }

  void map_or_unmap() {
    if (!test_.kind().has(trait::maps)) return;
    if (open_) return unmap();
    const std::size_t member = some_member();
    const bool for_writing = random_.below(3) > 0;
    tell("a map of {}", member);
    const Range range = random_.below(2) == 0 ? memory(member).whole() : some_range();
    open_ = OpenMap{member, memory(member).map({queue(), CL_TRUE}, for_writing ? CL_MAP_WRITE : CL_MAP_READ, range)};
    open_->mapping.expect_current();
    if (for_writing) open_->mapping.write();
  }

  void unmap() {
    if (!open_) return;
    tell("the unmap of {}", last_ = open_->member);
    open_->mapping.expect_current().unmap({queue()});
    open_.reset();
  }

  void run_errand() {
    // Not all there are: one more would make other programs of these, whose outcomes baselines hold.
    constexpr std::size_t errands_drawn = 29;
    const Errand& errand = all_errands().at(random_.below(errands_drawn));
    if (errand.use || !errand.ordinary || !errand.fits(test_.kind())) return;
    tell("the errand {} with {}", errand.name, some_member());
    errand.run(test_, *members_.at(last_), {queue()});
  }

  // A buffer is released with its commands pending. No kernel is left with it as an argument.
  void replace_memory() {
    const std::size_t member = some_member();
    tell("new memory for {}", member);
    for (Carrier& carrier : carriers_) {
      for (cl_uint i = 0; i < 2; ++i) {
        if (carrier.members.at(i) != member) continue;
        do carrier.members.at(i) = random_.below(members_.size());
        while (carrier.members.at(i) == member || carrier.members[0] == carrier.members[1]);
        carrier.launch->set(i, memory(carrier.members.at(i)));
      }
    }
    declared_ = false;
    Traffic& old = *members_.at(member);
    old.run(Use::read, {queue()});
    if (test_.kind().has(trait::pointers)) old.settle(queue());
    old.release_kernels();
    old.release_memory();
    std::unique_ptr<Traffic> next = newcomer();
    departed_.push_back(std::exchange(members_.at(member), std::move(next)));
  }

  void replace_kernel() {
    const bool cloning = test_.device().version >= 210 && random_.below(2) == 0;
    tell("a kernel's place goes to {}", cloning ? "its clone" : "a new one");
    renew(carriers_.at(random_.below(2)), cloning);
  }

  // The next queue starts where this one ends.
  void hand_over(bool releasing) {
    cl::Event reached;
    check(cl::api::clEnqueueMarkerWithWaitList(queue(), 0, nullptr, reached.address()));
    if (releasing) {
      queues_.erase(queues_.begin() + static_cast<std::ptrdiff_t>(current_));
    } else {
      check(cl::api::clFlush(queue()));
    }
    current_ = random_.below(std::min<std::size_t>(queues_.size() + 1, 6));
    if (current_ == queues_.size()) queues_.push_back(test_.context().make_queue());
    const bool by_host = random_.below(3) == 0;
    tell("on to queue {} by {}", current_, by_host ? "a wait" : "a barrier");
    check(by_host ? cl::api::clWaitForEvents(1, reached.address())
                  : cl::api::clEnqueueBarrierWithWaitList(queue(), 1, reached.address(), nullptr));
  }
  void change_queue() { hand_over(false); }
  void release_queue() {
    unmap();
    tell("the queue's release");
    hand_over(true);
  }

  void wait() {
    const bool finishing = random_.below(2) == 0;
    tell("{}", finishing ? "clFinish" : "clFlush");
    check(finishing ? cl::api::clFinish(queue()) : cl::api::clFlush(queue()));
  }

  void look() {
    unmap();
    const Use reader = pick(std::array{Use::read, Use::host_read, Use::kernel_read});
    const Use allowed = allows(test_.kind(), reader) ? reader : Use::read;
    history() += fmt::format(" and a {} of each.", name_of(allowed));
    for (std::unique_ptr<Traffic>& member : members_) member->run(allowed, {queue()});
    for (std::unique_ptr<Traffic>& member : members_) member->settle(queue());
    for (std::unique_ptr<Traffic>& member : departed_) member->settle(queue());
    departed_.clear();
  }

  Case& test_;
  Random& random_;
  std::size_t size_;
  std::array<std::unique_ptr<Traffic>, 4> members_;
  std::vector<std::unique_ptr<Traffic>> departed_;
  std::array<Carrier, 2> carriers_;
  std::optional<Indirect> indirect_;
  Launch* follow_ = nullptr;
  bool declared_ = false;
  std::optional<OpenMap> open_;
  std::vector<cl::Queue> queues_;
  std::size_t current_ = 0, last_ = 0;
  Range range_{0, 64};
};

// A random mix of memories, kernels and queues that come and go.
SCENARIO(residency, bustle, order_outlasts_bustle,
         over(device_side_kinds() | any::host_ptr_buffer)
             .with(Parameters<std::size_t>{
                 {"small", 640, kinds_of_storage()}, {"pages", paged(12_KiB)}, {"past_64kib", 96_KiB}})
             .damaging_if_failed()) {
  // Its maps cross pending unmaps, after which a driver is known to keep a buffer now and then.
  overlook_leaks();
  Bustle& bustle = keep_new<Bustle>(*this, parameter());
  for (int scene = 0; scene < (parameter() > 64_KiB ? 6 : 16); ++scene) bustle.play_scene();
}

}  // namespace
}  // namespace svmcheck
