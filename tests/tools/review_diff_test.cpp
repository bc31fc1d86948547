#include "tools/review/changes/diff.h"

#include <gmock/gmock.h>

namespace durable::review {
namespace {

using Numbers = std::vector<std::pair<uint32_t, uint32_t>>;

/// From the lines a to j, it replaces b with X and Y, and removes i.
FileDiff twoHunks() {
  return {.hunks = hunksIn("--- a/f\n+++ b/f\n@@ -1,3 +1,4 @@ a - b + c\n a\n-b\n+X\n+Y\n c\n"
                           "@@ -8,3 +9,2 @@\n h\n-i\n j\n\\ No newline at end of file")};
}
constexpr const char* edited = "a\nX\nY\nc\nd\ne\nf\ng\nh\nj";

/// Each line's new and old number.
Numbers shown(const FileDiff& diff, const std::string& text, uint32_t first, uint32_t last) {
  Numbers numbers;
  for (const DiffLine& line : diff.linesFor(SourceFile("f", text), first, last))
    numbers.emplace_back(line.number, line.oldNumber);
  return numbers;
}

TEST(ReviewDiff, ShowsOnlyRangesInsideOneHunk) {
  EXPECT_EQ(shown(twoHunks(), edited, 2, 4), (Numbers{{2, 0}, {3, 0}, {4, 3}}));
  EXPECT_EQ(shown(twoHunks(), edited, 10, 10), (Numbers{{10, 10}}));
  EXPECT_EQ(shown(twoHunks(), edited, 5, 5), Numbers());
  EXPECT_EQ(shown(twoHunks(), edited, 4, 9), Numbers());
}

TEST(ReviewDiff, FindsHunksThatAMergeMoved) {
  const std::string merged = std::string("new\nnew\n") + edited;
  EXPECT_EQ(shown(twoHunks(), merged, 4, 4), (Numbers{{2, 0}}));
  EXPECT_TRUE(twoHunks().touches(SourceFile("f", merged), 4, 4));
  EXPECT_FALSE(twoHunks().touches(SourceFile("f", merged), 1, 3));
}

TEST(ReviewDiff, TakesNoCommentOnAHunkThatDiffersButStillCountsItAsChanged) {
  const std::string other = "a\nX\nY\nZ\n";
  EXPECT_EQ(shown(twoHunks(), other, 2, 2), Numbers());
  EXPECT_TRUE(twoHunks().touches(SourceFile("f", other), 2, 2));
}

TEST(ReviewDiff, FollowsOldLines) {
  std::vector<uint32_t> numbers;
  for (uint32_t line = 1; line <= 11; ++line)
    numbers.push_back(twoHunks().follow(line).value_or(0));
  EXPECT_THAT(numbers, ::testing::ElementsAre(1, 0, 4, 5, 6, 7, 8, 9, 0, 10, 11));
}

TEST(ReviewDiff, ReadsEmptyRanges) {
  const FileDiff diff{.hunks = hunksIn("@@ -2,0 +3 @@\n+X\n@@ -5 +5,0 @@\n-e\n")};
  EXPECT_EQ(diff.follow(2), 2U);
  EXPECT_EQ(diff.follow(3), 4U);
  EXPECT_EQ(diff.follow(5), std::nullopt);
  EXPECT_EQ(diff.follow(6), 6U);
}

TEST(ReviewDiff, ReadsWindowsFilesAndLinesThatLookLikeHeaders) {
  const FileDiff diff{.hunks = hunksIn("@@ -1 +1,2 @@\n--- a\r\n+\xEF\xBB\xBFx\r\n+++ b\r\n")};
  EXPECT_EQ(shown(diff, "\xEF\xBB\xBFx\r\n++ b\r\n", 1, 2), (Numbers{{1, 0}, {2, 0}}));
}

} // namespace
} // namespace durable::review
