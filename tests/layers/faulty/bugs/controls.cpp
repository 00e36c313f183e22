// No bugs: the emulation at work with no harm to do. A case that stops the gate here would flatter a score.
#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/history/mechanisms.hpp"

namespace faulty::history {
namespace {

void surround_harmlessly(Turn& turn, const Access& access) {
  snapshot_before(turn, access.within(0, MiB));
  if (access.writes) turn.after.push_back({access.store, [](unsigned char*) {}});
}

constexpr Bug control_table[] = {
    {"control_model_only", data, "The model follows every call.", [] { watch(); }},
    {"control_snapshots", data, "Memory is copied before each command that uses it, and visited after each write.",
     at_each_access<surround_harmlessly>},
};

}  // namespace

std::span<const Bug> control_bugs() { return control_table; }

}  // namespace faulty::history
