#include "harness/explore/sequence.hpp"

#include <gtest/gtest.h>

#include "harness/explore/model.hpp"
#include "harness/explore/reproducer.hpp"
#include "harness/os/files.hpp"
#include "harness/results/model.hpp"

namespace svmcheck::explore {
namespace {

const std::string tidy_text = "svmcheck-sequence 1\n1 alloc kind=buffer size=64\n2 check memory=1 size=64\nend\n";

std::string complaint_about(const std::string& text) {
  try {
    parse_sequence(text, "file");
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(SequenceText, ReadsWhatEditorsSave) {
  const std::string saved =
      "\xef\xbb\xbf# mine\r\nsvmcheck-sequence 1\r\n\r\n 1\talloc size=64 kind=buffer # why\r2 check memory=1 "
      "size=64\r\nend";
  EXPECT_EQ(to_text(parse_sequence(saved, "file")), tidy_text);
}

TEST(SequenceText, RefusesAFileCutAnywhere) {
  for (std::size_t size = 0; size + 1 < tidy_text.size(); ++size)
    EXPECT_NE(complaint_about(tidy_text.substr(0, size)), "") << size;
}

TEST(SequenceText, NamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"svmcheck-sequence 2\nend\n", "line 1: the format is '2'"},
      {"{}", "line 1: this is no sequence"},
      {"svmcheck-sequence 1\n1 juggle\nend\n", "line 2: 'juggle' is not a step"},
      {"svmcheck-sequence 1\r\n\r\n1 alloc size=-1\nend\n", "line 3: size takes a whole number"},
      {"svmcheck-sequence 1\n1 alloc size=1 size=2\nend\n", "'size' is given twice"},
      {"svmcheck-sequence 1\n1 open size=1\nend\n", "not 'size=1'"},
      {"svmcheck-sequence 1\n1 open\nend\n2 open\n", "more after 'end'"}};
  for (const auto& [text, cause] : cases)
    EXPECT_NE(complaint_about(text).find(cause), std::string::npos) << complaint_about(text);
}

TEST(Reproducer, SaysSoWhereItHasNoCForAKind) {
  const Kind bare{"bare", "With its create function alone", trait::of_buffers};
  Sequence sequence = parse_sequence(tidy_text, "file");
  EXPECT_EQ(reproducer(sequence, {}, {}).find("INCOMPLETE"), std::string::npos);
  sequence.steps[0].kind = &bare;
  const std::string text = reproducer(sequence, {}, {});
  EXPECT_NE(text.find("INCOMPLETE"), std::string::npos);
  EXPECT_EQ(text.find("clCreateBuffer"), std::string::npos);
}

TEST(Sequence, ThoseOfTheManualAreLegal) {
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(SVMCHECK_SEQUENCES)) {
    EXPECT_EQ(objection_to(parse_sequence(os::read_file(file), "file"), {}), "") << file;
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace svmcheck::explore
