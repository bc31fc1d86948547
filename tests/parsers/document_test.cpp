#include "parsers/config/document.h"

#include <gmock/gmock.h>

namespace durable::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string place(const SourceFile& file, uint32_t offset) {
  return std::to_string(file.position(offset).line) + ":" + std::to_string(file.position(offset).column);
}

std::vector<std::string_view> commentsIn(const SourceFile& file, const Document& document) {
  std::vector<std::string_view> comments;
  for (const Span comment : document.comments)
    comments.push_back(file.text(comment));
  return comments;
}

/// "line:column cause", or nothing.
std::string errorIn(const std::string& text, Document (*read)(const SourceFile&)) {
  const SourceFile file("a", text);
  const Document document = read(file);
  return document.error ? place(file, document.error->span.begin) + " " + document.error->message : "";
}

TEST(Positions, ColumnsCountUtf16Units) {
  const SourceFile file("a", "é€😀x");
  EXPECT_EQ(place(file, file.text().find('x')), "1:5");
}

TEST(Positions, AByteOrderMarkTakesNoColumn) {
  const SourceFile file("a", "\xEF\xBB\xBFx");
  EXPECT_TRUE(file.hadByteOrderMark());
  EXPECT_EQ(place(file, file.text().find('x')), "1:1");
}

TEST(Positions, EachLineEndCountsOnce) {
  const SourceFile file("a", "a\r\nb\nc\rd\r\n");
  EXPECT_EQ(place(file, file.text().find('d')), "4:1");
  EXPECT_EQ(file.text(file.line(1)), "a");
  EXPECT_EQ(place(file, file.text().size()), "5:1");
}

TEST(Json, TakesCommentsAndTrailingCommas) {
  const SourceFile file("a", "// a\n{ \"url\": \"//x,]\", /* b */ \"list\": [1.5, true, null, /* c */], }");
  const Document document = readJson(file);
  ASSERT_FALSE(document.error);
  EXPECT_EQ(document.root["url"].text, "//x,]");
  ASSERT_EQ(document.root["list"].items.size(), 3U);
  EXPECT_EQ(document.root["list"].items[0].number, 1.5);
  EXPECT_THAT(commentsIn(file, document), ElementsAre("// a", "/* b */", "/* c */"));
}

TEST(Json, TheLastDuplicateWinsAndKeepsItsPlace) {
  const SourceFile file("a", R"({"a": "x", "\u0061": "\u00e9\n"})");
  const Document document = readJson(file);
  EXPECT_EQ(document.root["a"].text, "é\n");
  EXPECT_EQ(file.text(document.root["a"].entrySpan()), R"("\u0061": "\u00e9\n")");
}

TEST(Json, AnExponentMayHaveASign) {
  const Document document = readJson(SourceFile("a", "[1e+2, 1E-2]"));
  ASSERT_FALSE(document.error);
  EXPECT_EQ(document.root.items.at(0).number, 100);
}

TEST(Json, AnErrorIsPlacedOnItsLine) {
  for (const std::string fault : {"'a': 1", "a: 1", R"("a" 1)", R"("a": 1 "b": 2)", R"("a": [1,,2])",
                                  R"("a": "\q")", R"("a": tru)", ","})
    EXPECT_THAT(errorIn("{ // a\n  \"z\": [0,],\n  " + fault + "\n}", readJson), ::testing::StartsWith("3:"))
        << fault;
  EXPECT_THAT(errorIn("// a\n", readJson), HasSubstr("empty"));
  EXPECT_THAT(errorIn("{} {}", readJson), HasSubstr("1:4 unexpected text"));
}

TEST(Toml, ReadsVersionOnePointOne) {
  const Document document = readToml(SourceFile("a", "a = {\n  b = \"\\e\\x41\", # c\n  at = 07:32,\n}\n"));
  ASSERT_FALSE(document.error);
  EXPECT_EQ(document.root["a"]["b"].text, "\x1b"
                                          "A");
}

TEST(Toml, PlacesValuesAfterWideCharactersAndCrlf) {
  const SourceFile file("a", "\xEF\xBB\xBF# é\r\nt = { \"😀\" = 1, day = 2026-10-01, s = 'x' }\r\n");
  const Document document = readToml(file);
  EXPECT_EQ(file.text(document.root["t"]["s"].entrySpan()), "s = 'x'");
  EXPECT_TRUE(document.root["t"]["day"].is(Value::Type::Date));
  EXPECT_EQ(document.root["t"]["day"].text, "2026-10-01");
}

TEST(Toml, AHashInAStringOrAKeyIsNoComment) {
  const SourceFile file(
      "a", "\"#k\" = \"#v\" # a\r\nm = '''\n# text\n''' # b\n[t.\"#\"]\n[u.\"#\".x]\n[u.\"#\".y] # c");
  EXPECT_THAT(commentsIn(file, readToml(file)), ElementsAre("# a", "# b", "# c"));
}

TEST(Toml, AnErrorIsPlacedOnItsLine) {
  for (const std::string fault : {"a = ", "z = 2", "a = \"open", "[table", "a = {{ b }}"})
    EXPECT_THAT(errorIn("z = 1\n" + fault + "\n", readToml), ::testing::StartsWith("2:")) << fault;
}

TEST(Documents, NestingPastTheLimitIsRefused) {
  const std::string opening(100'000, '[');
  const std::string closing(100'000, ']');
  const std::string closedInString = opening + "\"" + closing + "\"";
  for (const std::string& text : {opening, opening + closing, closedInString}) {
    EXPECT_THAT(errorIn(text, readJson), HasSubstr("limit of 128"));
    EXPECT_THAT(errorIn("a = " + text, readToml), HasSubstr("128"));
  }
  std::string dotted = "a";
  while (dotted.size() < 200'000)
    dotted += ".a";
  EXPECT_THAT(errorIn(dotted + " = 1", readToml), HasSubstr("limit of 128"));
  EXPECT_THAT(errorIn("[" + dotted + "]", readToml), HasSubstr("limit of 128"));
}

TEST(Toml, AnAccentedLetterIsNoSpace) {
  EXPECT_THAT(errorIn("a = 1 \u00E9\n", readToml), ::testing::StartsWith("1:7"));
}

} // namespace
} // namespace durable::config
