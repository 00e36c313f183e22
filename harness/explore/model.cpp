#include "harness/explore/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/explore/model/rules.hpp"

namespace svmcheck::explore {

namespace {

// The expected bytes take as much again, and a worker keeps under 256 MiB.
constexpr Number most_allocated = Number{72} << 20;

}  // namespace

void Model::apply(const Step& step) {
  require(features_.opencl_1_2, "it needs OpenCL 1.2");
  require(step.id > last_id_, "labels must rise");
  require(steps_ < most_steps, "there are too many steps");
  require(step.queue != out_of_order_queue || features_.out_of_order, "it needs an out-of-order queue");
  require(step.queue != second_device_queue || has_two_devices(), "its context has no second device");
  // One thread's latch would hold while another releases, and its indirect access reach what another allocates.
  require(threads_ == 1 || (step.gated + step.thread == 0 && step.op != Op::context && step.op != Op::allow),
          "threads that run at once have no latch, other thread, other context or indirect access");
  require(step.pieces == 0 || (step.again == 0 && step.size % (step.pieces * std::max<Number>(step.pattern, 1)) == 0),
          "its pieces must be of equal size, in whole patterns, and not repeated");
  for (const Id id : step.after) require(timeline_.has(id), "it waits for a step that is no earlier command");
  require(step.kernel < kernel_slots || step.op == Op::mix, "there are only four chasing kernels");
  require_fit_for_pixels(step);
  for (const Hazard hazard : features_.avoided) require(!meets(hazard, step), "it would meet a known fault");
  switch (step.op) {
    case Op::context:
      change_context(step);
      break;
    case Op::alloc:
      allocate(step);
      break;
    case Op::view:
      make_view(step);
      break;
    case Op::free:
      release(step);
      break;
    case Op::hand_over:
    case Op::migrate:
      hand_over_or_migrate(step);
      break;
    case Op::copy:
    case Op::rect:
      copy(step);
      break;
    case Op::fill:
      fill(step);
      break;
    case Op::map:
      map(step);
      break;
    case Op::unmap:
      unmap(step);
      break;
    case Op::store:
    case Op::look:
      touch(step);
      break;
    case Op::check:
      check(step);
      break;
    case Op::image:
      make_image(step);
      break;
    case Op::image_copy:
      copy_image(step);
      break;
    case Op::image_map:
      map_image(step);
      break;
    case Op::records:
      sum_records(step);
      break;
    case Op::mix:
      mix(step);
      break;
    case Op::atomic:
      update_atomically(step);
      break;
    case Op::link:
      link(step);
      break;
    case Op::declare:
    case Op::allow:
    case Op::forbid:
      declare(step);
      break;
    case Op::clone:
      clone(step);
      break;
    case Op::chase:
      chase(step);
      break;
    case Op::marker:
    case Op::barrier:
      enqueue(step, {}, false);
      break;
    case Op::wait:
    case Op::finish:
    case Op::open:
      synchronize(step);
      break;
  }
  last_id_ = step.id;
  ++steps_;
}

const Object& Model::object(Id id) const {
  const auto found = objects_.find(id);
  require(found != objects_.end() && found->second.live, "it names memory that was never made, or is freed");
  require(found->second.kind != &image_kind, "it cannot take an image");
  return found->second;
}

bool Model::has_had_view(Id id) const {
  return std::any_of(objects_.begin(), objects_.end(),
                     [&](const auto& other) { return other.first != id && other.second.extent.root == id; });
}

// One mapped byte makes the whole object mapped.
Access Model::use(const Object& memory, Number offset, Number size, bool writes) const {
  require(!writes || memory.kind != &host_kind || memory.mode != Mode::read_only, "its pages cannot be written");
  for (const auto& [id, mapping] : mappings_) {
    require(!objects_.at(mapping.memory).extent.overlaps(memory.extent) || (!writes && mapping.mode == Mode::read),
            "the memory is mapped");
  }
  return {part(memory.extent, offset, size), writes, memory.kind == &host_kind};
}

Access Model::use_in_kernel(const Object& memory, Number offset, Number size, bool reads, bool writes) const {
  require(memory.kind != &host_kind, "a kernel cannot reach ordinary host memory");
  require(!(reads && memory.mode == Mode::write_only) && !(writes && memory.mode == Mode::read_only),
          "the memory's flags forbid a kernel this access");
  Access access = use(memory, offset, size, writes);
  access.beside_host = is_fine(memory.kind);
  return access;
}

// A driver may run all queues as one, so any wait could be a wait for the latch; and a release is undefined.
void Model::require_open_latch() const {
  require(!timeline_.latch_shut(), "it waits, allocates or releases while the latch holds a command");
}

void Model::require_room(Number size) const {
  require(size > 0 && size <= features_.max_allocation, "the size is 0 or more than the device allows");
  require((allocated_ + size) * threads_ <= most_allocated, "the sequence allocates more than 72 MiB");
}

void Model::on_host(const Access& access) const {
  const std::vector<Id> races = timeline_.races(access);
  if (!races.empty())
    throw Illegal(fmt::format("the host has not waited for step {}", fmt::join(races, ", ")), races, true);
}

void Model::await_mapping(Id id) const {
  std::vector<Id> pending{id, mappings_.at(id).user};
  std::erase_if(pending, [&](Id each) { return each == 0 || timeline_.is_complete(each); });
  if (!pending.empty())
    throw Illegal("the host has not waited for the map, or for a transfer through it", pending, true);
}

void Model::enqueue(const Step& step, std::vector<Access> accesses, bool blocking, Id also_needs) {
  if (blocking) {
    require_open_latch();
    require(step.gated == 0, "it would block behind the latch for ever");
  }
  require(step.again + step.pieces == 0 || step.queue != out_of_order_queue,
          "its repeats would race in an out-of-order queue");
  Timeline::Command command = timeline_.place(step, std::move(accesses));
  const std::vector<Id> races = timeline_.races(command, also_needs);
  if (!races.empty()) throw Illegal(fmt::format("it races with step {}", fmt::join(races, ", ")), races);
  const bool keeps_contents = step.op == Op::map || step.op == Op::unmap || step.op == Op::hand_over ||
                              step.op == Op::check || (step.op == Op::migrate && step.mode != Mode::discard) ||
                              (step.op == Op::image_map && step.mode == Mode::read);
  for (const Access& access : command.accesses) {
    if (access.writes && !keeps_contents) forget_links(access.extent);
  }
  timeline_.add(std::move(command), step.gated != 0);
  const auto target = objects_.find(step.memory);
  const bool writes_buffer = has_field(step.op, "source") && step.op != Op::link && target != objects_.end() &&
                             (is_buffer(target->second.kind) || target->second.kind == &image_kind);
  if (blocking && (!writes_buffer || features_.blocking_writes_complete)) timeline_.complete(step.id);
}

void Model::forget_links(const Extent& extent) {
  std::erase_if(links_, [&](const auto& link) {
    return extent.overlaps({link.first.memory, link.first.offset, link.first.offset + link_size});
  });
}

void Model::synchronize(const Step& step) {
  if (step.op == Op::open) {
    require_mode(step, Mode::at_once, Mode::at_once);
    require(timeline_.latch_shut(), "no command waits for the latch");
    return timeline_.open();
  }
  require_open_latch();
  if (step.op == Op::finish) return timeline_.finish(step.queue);
  require(!step.after.empty(), "it waits for nothing");
  for (const Id id : step.after) timeline_.complete(id);
}

std::string objection_to(const Sequence& sequence, const Features& features) {
  Model model(features, sequence.threads);
  for (const Step& step : sequence.steps) {
    try {
      model.apply(step);
    } catch (const Illegal& illegal) {
      return fmt::format("step {} ({}): {}", step.id, name_of(step.op), illegal.what());
    }
  }
  return "";
}

bool append_in_order(Model& model, std::vector<Step>& steps, Step step) {
  // A step has the host wait once at most, and a command is ordered by one more wait list.
  for (int attempt = 0; attempt < 3; ++attempt) {
    try {
      model.apply(step);
      steps.push_back(step);
      return true;
    } catch (const Illegal& illegal) {
      if (illegal.races.empty()) return false;
      if (!illegal.by_host) {
        step.after.insert(step.after.end(), illegal.races.begin(), illegal.races.end());
      } else if (!append_in_order(model, steps, {.op = Op::wait, .id = step.id - 1, .after = illegal.races})) {
        return false;
      }
    }
  }
  return false;
}

}  // namespace svmcheck::explore
