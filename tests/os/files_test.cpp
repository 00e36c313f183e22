#include <gtest/gtest.h>

#include "harness/os/libraries.hpp"
#include "harness/text/input_error.hpp"
#include "tests/os/helper.hpp"

namespace svmcheck::os {
namespace {

namespace fs = std::filesystem;

std::string refusal(const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const InputError& error) {
    return error.what();
  }
  return "none";
}

TEST(Files, KeepTheirBytesAndTheirNames) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "größe 日本 😀" / "file";
  EXPECT_TRUE(path.parent_path().filename() == fs::path(u8"größe 日本 😀"));
  const std::string bytes("one\ntwo\r\n\x1a\0end", 14);
  write_file(path, "what was there before");
  write_file(path, bytes);
  EXPECT_EQ(read_file(path), bytes);
  EXPECT_EQ(fs::file_size(path), bytes.size());
  EXPECT_EQ(std::distance(fs::directory_iterator(path.parent_path()), {}), 1);
}

TEST(Files, AreReplacedOnlyAtTheCommit) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "inner" / "file";
  write_file(path, "old");
  AtomicFiles().add(path, "new");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(path.parent_path()), {}), 1);
}

TEST(Files, AFailureNamesItsCause) {
  const TemporaryFolder folder;
  EXPECT_TRUE(refusal([&] { read_file(folder.path() / "absent"); }).ends_with("absent: No such file or directory"));
  EXPECT_TRUE(refusal([&] { read_file(folder.path()); }).ends_with(": Is a directory"));
  EXPECT_TRUE(refusal([&] { write_file(folder.path(), ""); }).ends_with(": Is a directory"));
}

TEST(Files, ADeviceIsWrittenToAndNotReplaced) {
  const char* const device = fs::path::preferred_separator == '/' ? "/dev/null" : "NUL";
  write_file(device, "text");
  EXPECT_EQ(read_file(device), "");
}

TEST(Files, ATemporaryFolderGoesWithWhatItHolds) {
  fs::path path;
  {
    const TemporaryFolder folder;
    path = folder.path();
    write_file(path / "inner" / "file", "");
    EXPECT_NE(TemporaryFolder().path(), path);
  }
  EXPECT_FALSE(fs::exists(path));
}

TEST(Log, IsAddedToClearedAndReadWhileItIsLocked) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "log";
  write_file(path, "one\n");
  LogFile log(path);
  ASSERT_TRUE(log.lock());
  EXPECT_FALSE(LogFile(path).lock());
  log.append("two\n");
  log.sync();
  EXPECT_EQ(read_file(path), "one\ntwo\n");
  log.clear();
  log.append("three\n");
  EXPECT_EQ(read_file(path), "three\n");
}

TEST(Libraries, OneIsOpenedFoundAgainAndNamed) {
  const std::string path = (fs::path(own_executable()).parent_path() / "os_test_library.module").string();
  EXPECT_EQ(loaded_library(path), nullptr);
  void* const library = open_library(path, Symbols::global);
  void* const answer = find_symbol("os_test_answer", library);
  ASSERT_NE(answer, nullptr);
  EXPECT_EQ(reinterpret_cast<int (*)()>(answer)(), 42);
  EXPECT_EQ(find_symbol("os_test_answer"), answer);
  EXPECT_EQ(find_symbol("os_test_absent", library), nullptr);
  EXPECT_EQ(loaded_library(path), library);
  EXPECT_EQ(path_of(library), path);
  EXPECT_EQ(library_at(answer), path);
  EXPECT_EQ(libraries_defining("os_test_answer"), std::vector{path});
  EXPECT_THROW(open_library(path + ".absent"), std::runtime_error);
}

}  // namespace
}  // namespace svmcheck::os
