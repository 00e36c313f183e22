#include "suites/endurance/stock.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/memory/buffer_allocation.hpp"
#include "harness/memory/svm_allocation.hpp"
#include "suites/endurance/pixels.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/lifetime/deaths.hpp"

namespace svmcheck::endurance {
namespace {

constexpr std::size_t image_index = 3;

cl_mem_flags draw_flags(const Kind& kind, Lots& lots) {
  if (kind.has(trait::usm_calls)) return 0;
  const cl_mem_flags device =
      lots.among<cl_mem_flags>({0, 0, 0, 0, CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY});
  if (!kind.has(trait::buffer_calls) || !lots.one_in(8)) return device;
  return device | lots.among<cl_mem_flags>({CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS});
}

}  // namespace

Range Name::scope() const { return store.kind.has(trait::pointers) || form == Form::image ? store.whole() : range; }

void drop(NameRef& view) {
  view->holds.clear();
  if (cl_mem object = view->calls->buffer()) await_last_reference(object);
  view.reset();
}

bool Store::is_defined(Range range) const {
  return defined.empty() || std::memchr(&defined[range.offset], 0, range.size) == nullptr;
}

std::span<Byte> Store::change(Range range) {
  if (range.size == expected.size()) defined.clear();
  if (!defined.empty()) std::memset(&defined[range.offset], 0xff, range.size);
  return std::span(expected).subspan(range.offset, range.size);
}

void Store::discard(Range range) {
  defined.resize(expected.size(), 0xff);
  std::memset(&defined[range.offset], 0, range.size);
}

Stock::Stock(Case& test, const Setting& setting) : test_(test), setting_(setting), lots_(test.random().next()) {
  const Kind& own = test.kind();
  kinds_ = {&own};
  if (own.has(trait::buffer_calls) && !own.has_any(trait::host_ptr | trait::host_allocated))
    kinds_ = kinds_ | any::copied_buffer;
  if (setting.has(feature::mixed))
    kinds_ =
        kinds_ | any::plain_buffer | (own.has(trait::usm_calls) ? kinds_with(trait::usm_calls) : any::allocated_svm);
  std::erase_if(kinds_, [&](const Kind* kind) { return !kind->offered_by(test.device()); });

  for (std::size_t slot = 0; slot < slots; ++slot) replace(slot, Lots(lots_.next()), Lots(lots_.next()));
  stores_[slots] = make(slots, kind_named("buffer"), setting.largest, lots_);
  if (own.has(trait::pointers)) stores_[slots + 1] = make(slots + 1, own, setting.largest, lots_);
}

const NameRef& Stock::sink(const Name& source) const {
  const bool buffers = source.form != Form::pointer;
  return stores_.at(buffers ? slots : slots + 1)->names[0];
}

std::vector<Store*> Stock::all() const {
  std::vector<Store*> all;
  for (const std::unique_ptr<Store>& store : stores_) {
    if (store) all.push_back(store.get());
  }
  return all;
}

// Some start with no contents, and some lie side by side in the host's memory.
std::unique_ptr<Allocation> Stock::allocate(const Request& request, Store& store, Lots& shape) {
  const Kind& kind = request.kind;
  const std::size_t size = request.contents.size();
  const bool unusual = shape.one_in(kind.has(trait::host_ptr) ? 2 : 5);
  if (!unusual || kind.has_any(trait::copied | trait::usm_calls | trait::unaligned)) return create_allocation(request);
  if (kind.has(trait::host_ptr)) {
    const std::span<Byte> block = host_memory_->carve(size, test_.device().base_alignment);
    std::ranges::copy(request.contents, block.begin());
    auto made = std::make_unique<BufferAllocation>(kind, size, create_buffer(request, kind.flags, block.data()));
    keep_until_destroyed(made->buffer(), host_memory_);
    return made;
  }
  store.discard(store.whole());
  if (kind.has(trait::svm_calls)) return std::make_unique<SvmAllocation>(request, kind.flags);
  return std::make_unique<BufferAllocation>(kind, size, create_buffer(request, kind.flags, nullptr));
}

std::unique_ptr<Store> Stock::make(std::size_t slot, const Kind& kind, std::size_t size, Lots shape) {
  auto store = std::make_unique<Store>(Store{kind, slot, ++made_, std::vector<Byte>(size)});
  fill_pattern(store->expected, lots_.next());
  const cl_mem_flags flags = slot < slots ? draw_flags(kind, shape) : 0;
  // A recording follows the host's writes only in such a block.
  const HostBlock contents(size + setting_.ballast);
  std::ranges::copy(store->expected, contents.begin());
  std::shared_ptr<Allocation> calls = allocate({kind, test_.context(), test_.queue(), contents, flags}, *store, shape);
  const Form form = kind.has(trait::buffer_calls) ? Form::buffer : Form::pointer;
  if (form == Form::buffer) store->death = &on_destruction(calls->buffer());
  store->names[0] = std::make_shared<Name>(Name{*store, form, store->whole(), flags, std::move(calls)});
  return store;
}

// The next often has the size of the last, or nearly, so that it may get the same block.
void Stock::replace(std::size_t slot, Lots shape, Lots extent) {
  const std::size_t most = setting_.largest, old = stores_.at(slot) ? store(slot).expected.size() : most / 2;
  const std::size_t any = extent.size_up_to(most), large = most - extent.below(most * 3 / 4);
  const std::size_t little = extent.below(old / 3 + 1);
  const std::size_t size = extent.among({old, old, old + little, old - little, any, large, large, large / 256 * 256});
  release(stores_.at(slot));
  const Kind& kind = shape.one_in(2) ? test_.kind() : *shape.among(kinds_);
  stores_.at(slot) = make(slot, kind, std::clamp<std::size_t>(size, 1, most), shape);
}

// The first two often meet. The others overlap as they may, and often have the same size or the same start.
Range Stock::window(const Store& store, std::size_t index, std::size_t alignment) {
  const std::size_t size = store.expected.size(), middle = size / 2 / alignment * alignment;
  if (index <= 2 && middle > 0 && lots_.one_in(2)) return index == 1 ? Range{0, middle} : Range{middle, size - middle};
  const std::size_t tile = size / tiles / alignment * alignment;
  if (index >= first_tile && tile > 0 && !lots_.one_in(8)) return {(index - first_tile) * tile, tile};
  const std::size_t length = lots_.among({size / 4 + 1, size / 4 + 1, size / 12 + 1, 1 + lots_.below(size), size});
  return {lots_.one_in(6) ? 0 : lots_.below(size - length + 1) / alignment * alignment, length};
}

const NameRef& Stock::view(Store& store, std::size_t index) {
  NameRef& name = store.names.at(index);
  if (name) return name;
  const Name& root = *store.names[0];
  const bool over_svm = root.form == Form::pointer && setting_.has(feature::mixed) &&
                        store.kind.has(trait::svm_calls) && !store.kind.has(trait::direct) && index % 4 != 0;
  if (root.form == Form::pointer && !over_svm)
    return name = std::make_shared<Name>(Name{store, root.form, window(store, index, 1), root.flags, root.calls});

  Name made{store, Form::sub_buffer, store.whole(), root.flags};
  const auto adopt = [&](cl_mem buffer) {
    made.calls = std::make_shared<BufferAllocation>(kind_named("buffer"), made.range.size, cl::Buffer(buffer));
  };
  if (over_svm && index == 1) {
    made.form = Form::buffer;
    adopt(check(cl::api::clCreateBuffer(test_.context().get(), root.flags | CL_MEM_USE_HOST_PTR, made.range.size,
                                        root.calls->address())));
    store.death = &on_destruction(made.calls->buffer());
  } else if (!over_svm && index == image_index && setting_.has(feature::images) && root.range.size >= pixel_size) {
    made.form = Form::image;
    made.calls = make_pixels(test_.context(), *root.calls);
    made.range.size = made.calls->size();
  } else {
    cl_mem parent = (over_svm ? *view(store, 1) : root).calls->buffer();
    made.range = window(store, index, test_.device().base_alignment);
    const bool narrows = root.lacks(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) && lots_.one_in(4);
    const cl_mem_flags flags = narrows ? lots_.among<cl_mem_flags>({CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}) : 0;
    const cl_buffer_region region{made.range.offset, made.range.size};
    adopt(check(cl::api::clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region)));
    made.flags |= flags;
  }

  return name = std::make_shared<Name>(std::move(made));
}

// A small number is the index itself.
std::size_t Stock::index_of(std::uint32_t number) const {
  if (!setting_.has(feature::views)) return 0;
  if (number < first_tile + tiles) return number;
  Lots lots(number);
  if (setting_.has(feature::images) && lots.one_in(4)) return image_index;
  return lots.among<std::size_t>({0, 0, 0, 1, 1, 2, 2, 3, first_tile + lots.below(3)});
}

const NameRef& Stock::name(Store& store, std::uint32_t number) { return view(store, index_of(number)); }

// A buffer over SVM stays, since a second over the same bytes would have to wait for its death.
void Stock::drop_view(Store& store, std::uint32_t number) {
  const std::size_t index = index_of(number);
  if (index > 0 && store.names.at(index) && store.names.at(index)->form != Form::buffer) drop(store.names.at(index));
}

void Stock::release(std::unique_ptr<Store>& store) {
  if (!store) return;
  if (store->names[0] && store->names[0]->form == Form::buffer && !expect_alive(*store->death)) throw CaseOver();
  for (std::size_t i = store->names.size(); i-- > 0;) store->names.at(i).reset();
  if (store->death != nullptr && !store->maps_crossed) due_deaths_.emplace_back(store->serial, store->death);
  store.reset();
}

void Stock::release_all() {
  for (std::unique_ptr<Store>& store : stores_) release(store);
}

void Stock::expect_deaths() {
  for (const auto& [serial, log] : due_deaths_) {
    history() = fmt::format("Memory {} of the program was released, and all else after it.", serial);
    if (!expect_death(*log)) return;
  }
}

}  // namespace svmcheck::endurance
