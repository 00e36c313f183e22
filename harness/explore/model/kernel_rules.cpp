// When kernels may be prepared and launched.
#include "harness/explore/model/rules.hpp"

namespace svmcheck::explore {

void Model::mix(const Step& step) {
  require(step.mode == Mode::none || step.mode == Mode::overwrite || step.mode == Mode::unlaunched,
          "its mode is wrong");
  const Object& target = object(step.memory);
  std::vector accesses{use_in_kernel(target, step.offset, step.size, step.mode != Mode::overwrite, true)};
  if (step.source != 0) {
    accesses.push_back(use_in_kernel(object(step.source), step.source_offset, step.size, true, false));
    require_apart(target, accesses[0], object(step.source), accesses[1]);
  }
  require(step.source != 0 || step.source_offset == 0, "it has an offset into no source");
  if (step.mode == Mode::unlaunched)
    return require(step.after.empty() && step.gated + step.queue + step.again == 0, "it is no command");
  for (Access& access : accesses) access.after_host = access.beside_host;
  enqueue(step, accesses, false);
}

void Model::sum_records(const Step& step) {
  const Object& memory = object(step.memory);
  require(is_aligned(memory, step.offset, 16) && step.size % record_size == 0,
          "it takes records of 48 bytes, aligned to 16");
  enqueue(step, {use_in_kernel(memory, step.offset, step.size, true, true)}, false);
}

void Model::update_atomically(const Step& step) {
  require(features_.device_atomics, "it needs the atomics of OpenCL C 2.0, with device scope");
  require_mode(step, Mode::add, Mode::flag, false);
  const Object& memory = object(step.memory);
  require(is_aligned(memory, step.offset, 4) && step.size % 8 == 0, "it takes aligned pairs of 4-byte words");
  require(!memory.kind->has(trait::system) && !is_usm(memory.kind), "atomics on this kind are optional");
  enqueue(step, {use_in_kernel(memory, step.offset, step.size, true, true)}, false);
}

void Model::link(const Step& step) {
  require_mode(step, Mode::by_kernel, Mode::by_kernel);
  const Object& memory = object(step.memory);
  const Object& target = object(step.source);
  require(features_.equal_pointers, "it needs pointers of one size on host and device");
  require(has_address(memory.kind) && has_address(target.kind), "links join memory that has an address");
  require(is_aligned(memory, step.offset, 8), "a link is aligned to 8 bytes");
  part(target.extent, step.source_offset, 1);
  if (step.mode == Mode::by_kernel) {
    enqueue(step,
            {use_in_kernel(memory, step.offset, link_size, false, true),
             use_in_kernel(target, step.source_offset, 1, false, false)},
            false);
  } else if (is_direct(memory.kind)) {
    require(step.after.empty() && step.gated == 0 && step.queue == 0, "it is no command");
    const Extent extent = use(memory, step.offset, link_size, true).extent;
    on_host({extent, true, true});
    forget_links(extent);
  } else {
    enqueue(step, {use(memory, step.offset, link_size, true)}, true);
  }
  links_[{step.memory, step.offset}] = {step.source, step.source_offset};
}

void Model::declare(const Step& step) {
  Chaser chaser = chasers_.at(step.kernel).value_or(Chaser{});
  if (step.op != Op::declare) {
    require(step.kind != nullptr && step.kind->reached_by != 0 && features_.offers(step.kind),
            "it needs USM or system SVM");
    chaser.allowed.erase(step.kind);
    if (step.op == Op::allow) chaser.allowed.insert(step.kind);
    if (step.kind->has(trait::system)) chaser.system_forbidden = step.op == Op::forbid;
  } else {
    require(!step.list.empty(), "its list is empty");
    const Kind* first = object(step.list[0]).kind;
    require(is_svm(first) || step.offset + step.pad == 0, "only SVM is declared by inner pointers");
    for (const Id id : step.list) {
      const Kind* kind = object(id).kind;
      require(kind->has(trait::declared) && kind->declared_by == first->declared_by,
              "a list holds SVM, USM or device addresses, and only one of them");
    }
    chaser.sets[first->declared_by] = step.list;
  }
  chasers_.at(step.kernel) = chaser;
}

void Model::clone(const Step& step) {
  require(features_.opencl_2_1, "it needs OpenCL 2.1");
  require_mode(step, Mode::overwrite, Mode::overwrite);
  require(step.key < kernel_slots && has_chaser(step.key) && step.key != step.kernel &&
              (step.mode == Mode::overwrite || !has_chaser(step.kernel)),
          "it copies a kernel that exists to one that does not");
  const Chaser original = chasers_.at(step.key).value_or(Chaser{});
  if (original.argument != 0) object(original.argument);
  for (const auto& [name, set] : original.sets) {
    for (const Id id : set) object(id);
  }
  chasers_.at(step.kernel) = original;
}

std::vector<Place> Model::path(Place head, Number hops) const {
  std::vector places{head};
  while (places.size() <= hops && links_.contains(places.back())) places.push_back(links_.at(places.back()));
  return places;
}

bool Model::Chaser::lists(Id memory) const {
  return std::any_of(sets.begin(), sets.end(),
                     [&](const auto& set) { return std::count(set.second.begin(), set.second.end(), memory) > 0; });
}

bool Model::reaches(Number kernel, Id memory) const {
  const Kind* kind = objects_.at(memory).kind;
  const std::optional<Chaser>& chaser = chasers_.at(kernel);
  if (kind->has(trait::system)) return !chaser || !chaser->system_forbidden;
  return chaser && (chaser->allowed.contains(kind) || chaser->lists(memory));
}

void Model::chase(const Step& step) {
  require_mode(step, Mode::relink, Mode::relink);
  const bool relinks = step.mode == Mode::relink;
  const std::vector<Place> places = path({object(step.memory).id, step.offset}, step.hops);
  require(step.hops > 0 && places.size() == step.hops + 1, "there are not that many links to follow");
  require(!relinks || step.size + step.again == 0, "a relink has no size, and is not repeated");
  std::vector<Access> accesses;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto [id, offset] = places[i];
    require((id == step.memory && !object(id).kind->has(trait::system)) || reaches(step.kernel, id),
            "the kernel would reach memory that is not declared");
    if (i < step.hops) {
      accesses.push_back(use_in_kernel(object(id), offset, link_size, true, relinks && i == 0));
    } else if (!relinks) {
      const Access written = use_in_kernel(object(id), offset, step.size, true, true);
      for (const Access& link : accesses) require(!link.extent.overlaps(written.extent), "it overwrites its own path");
      accesses.push_back(written);
    }
  }
  Chaser chaser = chasers_.at(step.kernel).value_or(Chaser{});
  if (!chaser.allowed.empty()) accesses.push_back({all_usm});
  // The driver may fetch all that is declared, whether the kernel goes there or not.
  for (const auto& [id, memory] : objects_) {
    if (!memory.kind->has(trait::declared) || !reaches(step.kernel, id)) continue;
    if (!memory.live && !chaser.lists(id)) continue;
    accesses.push_back(use_in_kernel(object(id), 0, 1, false, false));
    accesses.back().extent.end = 0;
  }
  enqueue(step, accesses, false);
  if (relinks) links_[places.front()] = places.back();
  chaser.argument = step.memory;
  chasers_.at(step.kernel) = chaser;
}

}  // namespace svmcheck::explore
