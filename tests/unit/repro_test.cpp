#include <gtest/gtest.h>

#include "harness/repro/kernel_source.hpp"
#include "harness/repro/loops.hpp"
#include "harness/repro/selection.hpp"

namespace svmcheck::repro {
namespace {

using Lines = std::vector<std::string>;

TEST(Loops, FoldOnlyEvenSteps) {
  EXPECT_EQ(with_loops({"f(b1, 0, 90);", "f(b1, 8, 80);", "f(b1, 16, 70);", "f(b1, 24, 60);", "f(b1, 33, 50);"}),
            (Lines{"for (size_t i = 0; i < 4; ++i) f(b1, 8 * i, (90 - 10 * i));", "f(b1, 33, 50);"}));
  const Lines other_names{"f(b1);", "f(b2);", "f(b3);", "f(b4);"};
  EXPECT_EQ(with_loops(other_names), other_names);
  const Lines texts{"f(\" 1 \");", "f(\" 2 \");", "f(\" 3 \");", "f(\" 4 \");"};
  EXPECT_EQ(with_loops(texts), texts);
}

TEST(KernelSource, KeepsWhatTheNamedKernelUses) {
  const char* source =
      "// Helpers.\nuint one() { return 1; }\n\nuint two() { return 2; }\n\n"
      "kernel void a(global uint* p) { *p = one(); }\n\nkernel void b(global uint* p) { *p = two(); }\n";
  EXPECT_EQ(needed_source(source, "clCreateKernel(program1, \"b\", &err)"),
            "uint two() { return 2; }\nkernel void b(global uint* p) { *p = two(); }\n");
}

Lines texts_of(const Trace& trace) {
  Lines texts;
  for (const Statement& statement : trace) texts.push_back(statement.text);
  return texts;
}

TEST(NeededStatements, EndAtTheFailedCheckUnlessWhole) {
  const Trace trace{{.id = 1, .text = "host@1 = make()", .feeds = "host@1"},
                    {.id = 2, .text = "host@2 = make()", .feeds = "host@2"},
                    {.id = 3, .form = Form::check, .text = "fine(host@2)"},
                    {.id = 4, .form = Form::check, .text = "wrong(host@1)", .broken = true, .finding = "Wrong."},
                    {.id = 5, .text = "later()"}};
  const Result failure{.status = Status::fail, .message = "Wrong."};
  EXPECT_EQ(texts_of(needed_statements({trace}, failure, Extent::brief)), (Lines{"host@1 = make()", "wrong(host@1)"}));
  EXPECT_EQ(texts_of(needed_statements({trace}, failure, Extent::whole)), texts_of(trace));
}

}  // namespace
}  // namespace svmcheck::repro
