#include "harness/results/json.hpp"
#include "harness/results/merge.hpp"
#include "made_up.hpp"

namespace svmcheck::made_up {
namespace {

TEST(MeasurementJson, SurvivesARoundTrip) {
  for (const auto& [verdict, key] :
       {std::pair(ZeroCopy::yes, R"("zero_copy":true)"), std::pair(ZeroCopy::no, R"("zero_copy":false)"),
        std::pair(ZeroCopy::unknown, R"("zero_copy":null)")}) {
    const std::string text = results_json(measure_run({map(1e-5, verdict), transfer(3e-3)}));
    EXPECT_TRUE(holds(text, key));
    EXPECT_EQ(results_json(parse_results(text, "test")), text);
  }
}

TEST(MeasurementJson, RefusesSpoiledFigures) {
  const std::string good = results_json(measure_run({transfer(3e-3)}));
  const std::string median = R"("median":0.003)";
  for (const char* spoiled : {R"("median":0)", R"("median":-1)", R"("median":"soon")", R"("mean":1)"}) {
    EXPECT_THROW(parse_results(std::string(good).replace(good.find(median), median.size(), spoiled), "test"),
                 InputError)
        << spoiled;
  }
  EXPECT_THROW(parse_results(results_json(measure_run({map(1), map(1)})), "test"), InputError);
}

TEST(MeasurementMerge, JoinsARunInEitherOrderAndLeavesItComplete) {
  const NamedRun cases{"cases", conformance_run()};
  NamedRun costs{"costs", measure_run({map(1e-5)})};
  costs.run.complete = false;
  for (const auto& merged : {merge_runs({cases, costs}), merge_runs({costs, cases})}) {
    EXPECT_EQ(merged.kind, "run");
    EXPECT_TRUE(merged.complete);
    ASSERT_EQ(merged.devices.size(), 1);
    EXPECT_EQ(merged.devices[0].results.size(), 1);
    EXPECT_EQ(merged.devices[0].measurements.size(), 1);
  }
  EXPECT_THROW(merge_runs({cases, costs, costs}), InputError);
}

}  // namespace
}  // namespace svmcheck::made_up
