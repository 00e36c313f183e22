#include "harness/os/pages.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace svmcheck::os {
namespace {

TEST(Pages, EveryBackingStartsAsZerosAndHoldsWhatIsWritten) {
  const std::size_t size = 3 * page_size() + 1;
  for (const Backing backing :
       {Backing::private_pages, Backing::shared_pages, Backing::private_file, Backing::shared_file}) {
    auto* const pages = static_cast<char*>(map_pages(size, backing));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pages) % page_size(), 0U);
    EXPECT_EQ(std::string(pages, size), std::string(size, '\0'));
    std::fill_n(pages, size, 'x');
    EXPECT_EQ(std::string(pages, size), std::string(size, 'x'));
    EXPECT_TRUE(is_readable(pages, size));
    unmap_pages(pages, size);
    EXPECT_FALSE(is_readable(pages, 1));
  }
}

TEST(Pages, AGuardPageIsNotReadable) {
  auto* const pages = static_cast<char*>(map_pages(3 * page_size()));
  ASSERT_TRUE(protect_pages(pages + page_size(), page_size(), Access::none));
  EXPECT_TRUE(is_readable(pages + 1, page_size() - 1));
  EXPECT_FALSE(is_readable(pages + 1, page_size()));
  EXPECT_FALSE(is_readable(pages, 3 * page_size()));
  ASSERT_TRUE(protect_pages(pages + page_size(), page_size(), Access::read));
  EXPECT_TRUE(is_readable(pages, 3 * page_size()));
  unmap_pages(pages, 3 * page_size());
}

TEST(Pages, ReplacedOnesAreFreshAndTheirNeighboursStay) {
  const std::size_t page = page_size();
  auto* const pages = static_cast<char*>(map_pages(3 * page));
  std::fill_n(pages, 3 * page, 'x');
  replace_pages(pages + page, page);
  EXPECT_EQ(std::string(pages, 3 * page), std::string(page, 'x') + std::string(page, '\0') + std::string(page, 'x'));
  unmap_pages(pages, 3 * page);
}

TEST(Pages, TheSizeOfTheProcessFollowsThem) {
  constexpr std::size_t size = 64 << 20;
  const std::size_t before = resident_bytes();
  auto* const pages = static_cast<char*>(map_pages(size));
  for (std::size_t at = 0; at < size; at += page_size()) pages[at] = 1;
  EXPECT_GT(resident_bytes(), before + size / 2);
  unmap_pages(pages, size);
  EXPECT_LT(resident_bytes(), before + size / 2);
}

}  // namespace
}  // namespace svmcheck::os
