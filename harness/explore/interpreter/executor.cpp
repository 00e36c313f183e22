#include "harness/explore/interpreter/executor.hpp"

#include <fmt/format.h>

#include <cstring>
#include <future>
#include <latch>
#include <unordered_map>

#include "harness/cl/witness.hpp"
#include "harness/explore/interpreter/bindings.hpp"
#include "harness/explore/program.hpp"
#include "harness/explore/reference.hpp"
#include "harness/testing/scenario.hpp"
#include "kernels/sources.hpp"

namespace svmcheck::explore {
namespace {

// Of the process, since a driver may call back at any time.
std::atomic<bool> callback_got_other_pointers = false;
// Some drivers run the queue in clFlush, and so return only once the latch is open.
bool flush_blocks = false;

void CL_CALLBACK take_over(cl_command_queue /*queue*/, cl_uint count, void** pointers, void* offer) {
  const std::unique_ptr<std::vector<void*>> expected(static_cast<std::vector<void*>*>(offer));
  if (!std::equal(pointers, pointers + count, expected->begin(), expected->end())) callback_got_other_pointers = true;
}

std::size_t size_of_type(const std::string& type) {
  return type == "cl_uint" || type == "cl_bool" ? 4 : type == "cl_ulong" ? 8 : sizeof(void*);
}

struct FailedAt : CaseOver {
  FailedAt(Id label, std::optional<cl::Outcome> refused) : step(label), refusal(refused) {}
  Id step;
  std::optional<cl::Outcome> refusal;
};

// One run of a program.
class Executor {
 public:
  Executor(Case& test, const Program& program) : test_(test), program_(program), home_(test.context()) {
    name_context();
    helpers_["use_context"] = bind_call([this](unsigned which) {
      test_.switch_context(which == 0 ? home_ : which == 1 ? home_.sibling() : home_.pair());
      name_context();
    });
    bind_memory_helpers();
    bind_latch_helpers();
  }

  // After wrong data the program goes on, since its own end is the safest way to release what it made.
  void run() {
    std::optional<cl::Outcome> refusal;
    try {
      for (const Block& block : program_.blocks) {
        block_ = &block;
        if (!failed_ && block.step != 0) last_sound_step_ = block.step;
        if (block.on_other_thread)
          std::async(std::launch::async, [&] { run(block); }).get();
        else
          run(block);
      }
    } catch (const cl::Refused& refused) {
      const std::string message = fmt::format("In {}, {}", place(), refused.what());
      clear_up();
      if (!std::exchange(failed_, true)) report({FaultClass::error_code, refused.call(), message, std::nullopt, true});
      refusal = refused.outcome();
    } catch (const cl::Unsupported&) {
      clear_up();
      throw;
    }
    if (callback_got_other_pointers.exchange(false))
      expect(false, FaultClass::data, "clEnqueueSVMFree", "its callback got other pointers than the call was given");
    if (failed_) throw FailedAt(last_sound_step_, refusal);
    need(!raced_, "the latch had to open early, because clFlush waited for it");
  }

 private:
  void name_context() {
    variables_["context"] = to_number(test_.context().get());
    variables_["device"] = to_number(test_.context().device());
    variables_["second_device"] = to_number(test_.context().devices().back());
  }

  void run(const Block& block) {
    for (const Call& call : block.calls) {
      call_ = &call;
      for (Number i = 0; i < call.times; ++i) perform(call, i);
    }
  }

  void perform(const Call& call, Number repeat = 0) {
    std::vector<Number> values;
    values.reserve(call.arguments.size());
    for (const Argument& argument : call.arguments) values.push_back(value_of(argument) + repeat * argument.stride);
    const auto helper = helpers_.find(call.function);
    const Number result = (helper != helpers_.end() ? helper->second : function_named(call.function))(values);
    if (!call.result.empty()) variables_[call.result] = result;
    for (; spoiled_ < lent_.size(); ++spoiled_) std::fill(lent_[spoiled_].begin(), lent_[spoiled_].end(), 0);
  }

  Number value_of(const Argument& argument) {
    using enum Argument::Form;
    switch (argument.form) {
      case number:
        return argument.number;
      case constants:
        return argument.text == "take_over" ? to_number(&take_over) : argument.number;
      case text:
        return to_number(argument.text.c_str());
      case size_of:
        return argument.number * size_of_type(argument.text);
      case variable:
        return variables_[argument.text] + argument.number;
      case address:
        return to_number(&variables_[argument.text]);
      case list:
        return to_number(lent_.emplace_back(list_bytes(argument)).data());
      case lasting:
        return to_number(test_.keep(list_bytes(argument)).data());
      case pattern: {
        std::vector<Byte>& bytes = lent_.emplace_back(argument.items[0].number);
        write_fill_pattern(bytes.data(), bytes.size(), argument.items[1].number, argument.items[2].number);
        return to_number(bytes.data());
      }
    }
    return 0;
  }

  std::vector<Byte> list_bytes(const Argument& list) {
    const std::size_t width = size_of_type(list.text);
    std::vector<Byte> bytes(width * (list.items.size() + list.number));
    for (std::size_t i = 0; i * width < bytes.size(); ++i) {
      const Number wide = value_of(list.items[i - std::min<std::size_t>(i, list.number)]);
      const auto narrow = static_cast<cl_uint>(wide);
      std::memcpy(&bytes[i * width], width == 4 ? static_cast<const void*>(&narrow) : &wide, width);
    }
    return bytes;
  }

  void bind_memory_helpers() {
    helpers_["plain_memory"] =
        bind_call([this](std::size_t size) { return blocks_.emplace_back(size, Placement{64}).data(); });
    helpers_["host_memory"] = bind_call([this](std::size_t size, std::size_t alignment, std::size_t skew) {
      return blocks_.emplace_back(size, Placement{alignment == 4_KiB ? page_size() : alignment, skew}).data();
    });
    helpers_["make_kind"] = bind_call(
        [this](const char* name, cl_command_queue queue, const Byte* contents, std::size_t size, Number* buffer) {
          const Allocation& made =
              *opaque_.emplace_back(create_allocation({kind_named(name), test_.context(), queue, {contents, size}}));
          *buffer = to_number(made.buffer());
          return made.address() != nullptr ? made.address() : made.host_pointer();
        });
    helpers_["make_kernel"] = bind_call([this](const char* name) {
      const auto defines = [&](const char* file) {
        return kernels::source(file).find(fmt::format("kernel void {}(", name)) != std::string_view::npos;
      };
      const char* file = *std::find_if(kernel_files.begin(), kernel_files.end(), defines);
      return test_.context().make_kernel(kernels::source(file), name).give_up();
    });
    helpers_["group_size"] = bind_call([this](cl_kernel kernel) { return test_.context().group_size(kernel); });
    helpers_["write_poison"] = bind_call([](Byte* bytes, const Byte* expected, std::size_t size) {
      poison({bytes, size}, {expected, size});
    });
    helpers_["expect_offer"] =
        bind_call([](std::size_t count, void** pointers) { return new std::vector(pointers, pointers + count); });
    helpers_["expect_bytes"] = bind_call([this](const Byte* got, const Byte* expected, std::size_t size) {
      compare({got, size}, {expected, size});
    });
    helpers_["expect_aligned"] = bind_call([this](std::uintptr_t address, std::size_t alignment) {
      expect(address % alignment == 0, FaultClass::data, block_->call,
             fmt::format("the allocation is not aligned to {} bytes", alignment));
    });
    helpers_["expect_pointer"] = bind_call([this](const Byte* got, const Byte* expected) {
      cl::witness().checked_value(to_number(got), to_number(expected));
      expect(got == expected, FaultClass::data, block_->call,
             "the map did not return the host pointer plus the offset");
    });
    helpers_["expect_no_stray_writes"] = bind_call([this] {
      for (const HostBlock& block : blocks_) expect_intact(block);
    });
    helpers_["seal"] = bind_call([this](const Byte* bytes, std::size_t /*size*/) { block_at(bytes)->seal(); });
    helpers_["recycle"] = bind_call([this](const Byte* bytes) {
      const auto block = block_at(bytes);
      expect_intact(*block);
      // A driver that has gone wrong may still be using it.
      if (!failed_) blocks_.erase(block);
    });
  }

  std::vector<HostBlock>::iterator block_at(const Byte* bytes) {
    return std::find_if(blocks_.begin(), blocks_.end(), [&](const HostBlock& each) { return each.data() == bytes; });
  }

  void expect_intact(const HostBlock& block) {
    const std::string damage = block.damage();
    cl::witness().checked_guards(damage.empty());
    expect(damage.empty(), FaultClass::data, "", damage);
  }

  void bind_latch_helpers() {
    helpers_["clCreateUserEvent"] = bind_call([this](cl_context /*context*/) {
      latch_ = &test_.latch();
      timed_ = false;
      return *latch_->event();
    });
    helpers_["clFlush"] = bind_call([this](cl_command_queue queue) {
      if (latch_ != nullptr && !std::exchange(timed_, true))
        latch_->open_within(std::chrono::milliseconds(flush_blocks ? 2 : 3000));
      const bool shut = latch_ != nullptr && !latch_->opened();
      check(cl::api::clFlush(queue));
      if (shut) flush_blocks = latch_->opened();
    });
    helpers_["give_time"] = bind_call([] { cl::pause(std::chrono::microseconds(700)); });
    helpers_["expect_waiting"] = bind_call([this](cl_event event) {
      if (latch_->holds_back(event)) return;
      const auto early = std::find_if(program_.blocks.begin(), program_.blocks.end(), [&](const Block& block) {
        return call_->arguments[0].text == fmt::format("event{}", block.step);
      });
      expect(false, FaultClass::ordering, early->call,
             fmt::format("the command of step {} ({}) was complete before the user event that it depends on",
                         early->step, early->call));
    });
    helpers_["clSetUserEventStatus"] = bind_call([this](cl_event /*event*/, cl_int /*status*/) {
      note_race();
      std::exchange(latch_, nullptr)->open();
    });
    helpers_["release_latch"] = bind_call([](cl_event /*the case owns it*/) {});
  }

  void note_race() { raced_ = raced_ || (program_.host_works_behind_latch && latch_ != nullptr && latch_->opened()); }

  std::string place() const { return block_->step != 0 ? fmt::format("step {}", block_->step) : "the clearing up"; }

  // Only the first fault is reported: the others may follow from it.
  void expect(bool holds, FaultClass fault_class, const std::string& call, const std::string& otherwise) {
    if (!holds && !std::exchange(failed_, true))
      report({fault_class, call, fmt::format("In {}, {}.", place(), otherwise)});
  }

  void compare(std::span<const Byte> got, std::span<const Byte> expected) {
    if (failed_) return;
    if (std::memcmp(got.data(), expected.data(), got.size()) == 0) return cl::witness().checked_bytes(got, expected);
    note_race();
    if (raced_) return;
    const Extent& where = call_->compared;
    const Number wrong =
        where.begin + (std::mismatch(got.begin(), got.end() - 1, expected.begin()).first - got.begin());
    // The host's own stores have no call.
    std::string writer = block_->call;
    for (const Write& write : std::span(program_.writes).first(call_->writes)) {
      if (!write.call.empty() && write.extent.overlaps({where.root, wrong, wrong + 1})) writer = write.call;
    }
    if (writer.empty()) writer = "the host's writes";
    const std::string how = fmt::format("step {} ({}) saw in the memory of step {}", block_->step,
                                        block_->call.empty() ? "the host" : block_->call, where.root);
    failed_ = true;
    try {
      expect_bytes(got, expected, {writer.c_str(), how, static_cast<std::size_t>(where.begin)});
    } catch (const CaseOver&) {
      return;
    }
    expect_true(false, FaultClass::data, writer.c_str(),
                fmt::format("In {}, the data became right only while they were compared.", place()));
  }

  // Of the calls from the one that was refused on, makes those that wait and release, where the object exists.
  void clear_up() {
    if (latch_ != nullptr) std::exchange(latch_, nullptr)->open();
    for (const Block* block = block_; block != program_.blocks.data() + program_.blocks.size(); ++block) {
      for (const Call& call : block->calls) {
        if (block == block_ && &call <= call_) continue;
        if (call.function == "clFinish") attempt(call);
        if (call.function.starts_with("clRelease") || call.function == "clSVMFree" ||
            call.function == "clMemBlockingFreeINTEL")
          releases_.push_back(&call);
      }
    }
    for (const Call* call : releases_) attempt(*call);
  }

  void attempt(const Call& call) {
    try {
      if (value_of(call.arguments.back()) != 0) perform(call);
    } catch (const cl::Refused&) {
      // The first refusal is the one to report.
    }
  }

  Case& test_;
  const Program& program_;
  cl::Context& home_;
  const Block* block_ = nullptr;
  const Call* call_ = nullptr;
  std::unordered_map<std::string, Binding> helpers_;
  std::unordered_map<std::string, Number> variables_;
  std::vector<HostBlock> blocks_;
  std::vector<std::unique_ptr<Allocation>> opaque_;
  std::vector<std::vector<Byte>> lent_;
  std::size_t spoiled_ = 0;
  std::vector<const Call*> releases_;
  Latch* latch_ = nullptr;
  bool timed_ = false;
  bool raced_ = false;
  bool failed_ = false;
  Id last_sound_step_ = 0;  // The last that began before any failure.
};

void run_at_once(Case& test, const Program& program, Number threads) {
  if (threads == 1) return Executor(test, program).run();
  std::latch starting_line(static_cast<std::ptrdiff_t>(threads));
  std::vector<std::future<void>> twins;
  for (unsigned twin = 0; twin < threads; ++twin) {
    twins.push_back(std::async(std::launch::async, [&, twin] {
      set_twin(twin);
      Executor executor(test, program);
      starting_line.arrive_and_wait();
      executor.run();
    }));
  }
  for (std::future<void>& twin : twins) twin.get();
}

void need_device_for(const Sequence& sequence, const Features& features, const std::string& which) {
  const std::string objection = objection_to(sequence, features);
  need(objection.empty(), which + " cannot run " + objection);
}

// What `svmcheck explore` asks of a worker.
SCENARIO(explore, features, std::nullopt, once().on_demand()) { attach_payload(to_text(features_in(*this))); }
SCENARIO(explore, sequence, std::nullopt, once().on_demand()) {
  execute(*this, parse_sequence(input(), "the case's input"));
}

}  // namespace

void execute(Case& test, const Sequence& sequence, const Advice& advice) {
  need_device_for(sequence, features_in(test), "this device");
  const auto pairs = [](const Step& step) { return step.mode == Mode::two_devices; };
  if (std::any_of(sequence.steps.begin(), sequence.steps.end(), pairs)) {
    for (cl_device_id each : test.context().pair().devices())
      need_device_for(sequence, features_of(each, cl::read_capabilities(each)), "the second device");
  }
  if (cl::witness().listens()) cl::witness().runs_sequence(to_text(sequence));
  const Program program = program_of(sequence);
  try {
    for (Number round = 0; round < sequence.rounds; ++round) run_at_once(test, program, sequence.threads);
  } catch (const FailedAt& failure) {
    for (Finding& finding : take_findings()) {
      if (advice) finding.message += advice(failure.step);
      report(finding);
    }
    // A search shrinks whatever fails, and needs no rule for it.
    if (failure.refusal && test.input().empty()) test.met_refusal(*failure.refusal);
    throw;
  }
}

}  // namespace svmcheck::explore
