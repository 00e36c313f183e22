#include "made_up.hpp"
#include "reports/costs/section.hpp"
#include "reports/costs/text.hpp"

namespace svmcheck::made_up {
namespace {

std::string section_of(const Run& run) { return costs_section({&run}, nullptr); }

std::string terminal_of(const Run& run) { return costs_text(run, Palette()); }

TEST(CostsReport, IsEmptyWithoutMeasurements) {
  EXPECT_EQ(section_of(conformance_run()) + terminal_of(conformance_run()), "");
}

TEST(CostsReport, AdvisesStagingOnlyWhereItGains) {
  EXPECT_TRUE(holds(terminal_of(measure_run({transfer(4e-3)})), "ALLOC_HOST_PTR buffer: 4× faster to the device"));
  EXPECT_TRUE(holds(terminal_of(measure_run({transfer(1.1e-3)})), "no clear gain"));
}

TEST(CostsReport, GivesNoAdviceThatItsTableContradicts) {
  using enum ZeroCopy;
  EXPECT_TRUE(holds(terminal_of(aligned({no, no, yes})), "Align USE_HOST_PTR memory to 64 B"));
  for (const auto& noisy : {aligned({yes, no, yes}, no), aligned({no, unknown, yes})}) {
    EXPECT_FALSE(holds(terminal_of(noisy), "Align USE_HOST_PTR"));
    EXPECT_FALSE(holds(terminal_of(noisy), "Maps copy"));
  }
}

TEST(CostsReport, WarnsOfUncachedMemory) {
  const auto run = measure_run({{.name = "host.usm_host",
                                 .kind = "usm_host",
                                 .status = Status::pass,
                                 .figures = {steady("hot_read", small, 0.1)}}});
  EXPECT_TRUE(holds(section_of(run), "Do not compute on the host in usm_host"));
}

TEST(CostsReport, SaysThatFiguresAreWithheld) {
  EXPECT_TRUE(holds(section_of(measure_run({failed_map()})), "figures withheld. the host saw wrong data"));
  EXPECT_TRUE(holds(terminal_of(measure_run({failed_map()})), "buffer  withheld"));
}

TEST(CostsReport, EscapesWhatTheDriverSaid) {
  auto run = measure_run({map(1e-5, ZeroCopy::yes), failed_map()});
  run.devices[0].name = "<script>";
  for (Measurement& each : run.devices[0].measurements) {
    each.name += "<script>";
    each.kind = each.message = "<script>";
  }
  EXPECT_TRUE(holds(section_of(run), "<polyline"));
  EXPECT_FALSE(holds(section_of(run), "<script"));
}

}  // namespace
}  // namespace svmcheck::made_up
