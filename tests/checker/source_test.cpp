#include "checker/tracking/source.hpp"

#include <gtest/gtest.h>

#include <random>

namespace checker {
namespace {

Parameter first_of(const std::string& body, const std::string& declaration = "global int* p") {
  return read_signatures("kernel void k(" + declaration + ", int n) {" + body + "}").at("k").parameters.at(0);
}

TEST(KernelSource, PlainStoresAreSure) {
  for (const char* body :
       {"p[0] = 1;", "*p += 1;", "p[n]++;", "--p[n];", "p[n].x = 1;", "p->x = 1;", "atomic_inc(p);",
        "atomic_add(&p[n], 1);", "vstore4(f(n), 0, p);", "for (;;) p[n] = 1;",
        "int i = get_global_id(0); if (i < n) p[i] = 1;", "int i = get_global_id(0); if (i >= n) return; p[i] = 1;"})
    EXPECT_EQ(first_of(body).writes, Writes::surely) << body;
}

TEST(KernelSource, NothingElseIs) {
  for (const char* body :
       {"n = p[0];", "n = p[0] == 1;", "q[p[0]] = 1;", "n = n * p;", "f(p);", "// p[0] = 1;\n", "/* p[0] = 1; */",
        "printf(\"p[0] = 1\");", "if (n) p[0] = 1;", "if (n) return; p[0] = 1;", "if (n) {} else { p[0] = 1; }",
        "\n#ifdef X\np[0] = 1;\n#endif\n", "p[0]->x = 1;", "s.p[0] = 1;", "vstore4(p[0], 0, q);", "atomic_load(p);"})
    EXPECT_EQ(first_of(body).writes, Writes::maybe) << body;
  EXPECT_EQ(first_of("f(p);", "global const int* p").writes, Writes::no);
  EXPECT_EQ(first_of("f(p);", "global int* const p").writes, Writes::maybe);
}

TEST(KernelSource, AnElementForEachWorkItem) {
  EXPECT_TRUE(first_of("size_t i = get_global_id(0); p[i] = p[get_global_id(0)];").by_global_id);
  for (const char* body : {"size_t i = get_global_id(0); i += n; p[i] = 1;", "p[get_global_id(0) + n] = 1;",
                           "f(&p[get_global_id(0)]);", "p[get_global_id(1)] = 1;"})
    EXPECT_FALSE(first_of(body).by_global_id) << body;
}

TEST(KernelSource, OnlyBuiltInTypesHaveAnAlignment) {
  EXPECT_EQ(size_of_type(first_of("", "__global float3 *restrict p").type), 16U);
  EXPECT_EQ(size_of_type(first_of("", "global unsigned short* p").type), 2U);
  EXPECT_EQ(size_of_type(first_of("", "global Real* p").type), 0U);
}

TEST(KernelSource, AKernelThatIsDefinedTwiceIsUnknown) {
  EXPECT_TRUE(read_signatures("kernel void k(int a) {} kernel void k(int b) {}").at("k").parameters.empty());
}

// A program's source is read even where the compiler would skip it.
TEST(KernelSource, AnyTextIsSurvived) {
  const std::vector<std::string> words{"kernel void k(global int* p) {",
                                       "kernel",
                                       "(",
                                       ")",
                                       "[",
                                       "]",
                                       "{",
                                       "}",
                                       ";",
                                       ",",
                                       "p",
                                       "*",
                                       "=",
                                       "++",
                                       "if",
                                       "else",
                                       "return",
                                       "\"",
                                       "/*",
                                       "\\",
                                       "#if\n",
                                       "->",
                                       "."};
  std::mt19937 dice(1);
  size_t kernels = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (size_t length = dice() % 16; length > 0; --length) text += words[dice() % words.size()] + " ";
    kernels += read_signatures(text).size();
  }
  EXPECT_GT(kernels, 1000U);
}

}  // namespace
}  // namespace checker
