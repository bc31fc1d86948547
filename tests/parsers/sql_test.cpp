#include "parsers/sql/statements.h"

#include <gtest/gtest.h>
#include <tuple>

namespace durable::sql {
namespace {

Statement only(std::string_view text) {
  const std::vector<Statement> statements = parse(text);
  EXPECT_EQ(statements.size(), 1U) << text;
  return statements.at(0);
}

TEST(Sql, FindsTheVerbAndTheTable) {
  const std::vector<std::tuple<std::string, Verb, std::string>> examples{
      {"SELECT (SELECT 1 FROM other) FROM Jobs WHERE a = 'insert'", Verb::Select, "jobs"},
      {"-- delete\n/* update */ insert into \"Events\" values (1);", Verb::Insert, "events"},
      {"WITH old AS (SELECT id FROM other) DELETE FROM `jobs` WHERE id IN old", Verb::Delete, "jobs"},
      {"UPDATE OR IGNORE jobs SET a = 1", Verb::Update, "jobs"},
      {"INSERT INTO [events] (a) VALUES (1)", Verb::Insert, "events"},
      {"INSERT INTO main.events (a) VALUES (1)", Verb::Insert, "events"},
      {"SELECT name FROM sqlite_master", Verb::Select, ""},
      {"CREATE TABLE IF NOT EXISTS jobs (id INTEGER)", Verb::Schema, ""},
      {"VACUUM", Verb::Unknown, ""},
  };
  for (const auto& [text, verb, table] : examples) {
    EXPECT_EQ(only(text).verb, verb) << text;
    EXPECT_EQ(only(text).table, table) << text;
  }
}

TEST(Sql, SaysWhichRowsADeleteTakes) {
  EXPECT_FALSE(only("DELETE FROM jobs -- where a < 1").hasWhere);
  for (const std::string condition : {"at<?", "? >= at"})
    EXPECT_TRUE(only("DELETE FROM jobs WHERE " + condition).comparesBySize) << condition;
  for (const std::string condition : {"a <> 1", "a->>'b' = '<'", "a->'b' = 1"}) {
    EXPECT_TRUE(only("DELETE FROM jobs WHERE " + condition).hasWhere);
    EXPECT_FALSE(only("DELETE FROM jobs WHERE " + condition).comparesBySize) << condition;
  }
}

TEST(Sql, PairsColumnsWithValues) {
  for (const std::string table : {"t", "main.t"}) {
    const Statement insert = only("INSERT INTO " + table + " (a, b, c) VALUES (max(?, 1), ?, 'It''s')");
    ASSERT_EQ(insert.assignments.size(), 3U);
    EXPECT_EQ(insert.assignments[0].parameter, -1);
    EXPECT_EQ(insert.assignments[1].column, "b");
    EXPECT_EQ(insert.assignments[1].parameter, 1);
    EXPECT_EQ(insert.strings, std::vector<std::string>{"It''s"});
  }
  const Statement update = only("UPDATE t SET tries = Tries + 1, at = ? WHERE id = ?");
  ASSERT_EQ(update.assignments.size(), 2U);
  EXPECT_EQ(update.assignments[0].expression, "tries+1");
  EXPECT_EQ(update.assignments[1].parameter, 0);
}

TEST(Sql, NumberedParametersKeepTheirNumbers) {
  const Statement update = only("UPDATE t SET a = ?2, b = ?1, c = ?");
  ASSERT_EQ(update.assignments.size(), 3U);
  EXPECT_EQ(update.assignments[0].parameter, 1);
  EXPECT_EQ(update.assignments[1].parameter, 0);
  EXPECT_EQ(update.assignments[2].parameter, 2);
}

TEST(Sql, SeesConflictHandlingAndCopies) {
  for (const char* text : {"INSERT OR IGNORE INTO t VALUES (1)", "REPLACE INTO t VALUES (1)",
                           "INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING"})
    EXPECT_TRUE(only(text).handlesConflict) << text;
  EXPECT_FALSE(only("INSERT INTO t VALUES (replace(a, 'conflict', ''))").handlesConflict);
  EXPECT_TRUE(only("INSERT INTO t SELECT * FROM u").copiesRows);
  EXPECT_FALSE(only("INSERT INTO t VALUES ((SELECT 1))").copiesRows);
}

TEST(Sql, SplitsStatementsButNotTriggersOrStrings) {
  const auto statements = parse("CREATE TRIGGER a AFTER DELETE ON t BEGIN INSERT INTO u VALUES (1); END;"
                                "DELETE FROM t WHERE a = ';';;");
  ASSERT_EQ(statements.size(), 2U);
  EXPECT_EQ(statements[0].verb, Verb::Schema);
  EXPECT_EQ(statements[1].verb, Verb::Delete);
}

TEST(Sql, AnUnfinishedStatementKeepsItsVerb) {
  const std::string text =
      "INSERT INTO main.[t] (a, \"b\") VALUES ('x', ?1) /* c */ ON CONFLICT DO UPDATE SET a = 1";
  for (size_t size = std::string_view("INSERT I").size(); size <= text.size(); ++size)
    EXPECT_EQ(only(text.substr(0, size)).verb, Verb::Insert) << size;
}

} // namespace
} // namespace durable::sql
