#include "checks/storage/database.h"

#include <filesystem>
#include <gmock/gmock.h>

namespace durable::storage {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

TEST(Database, ReachesNoFile) {
  const std::string path = ::testing::TempDir() + "durable-tidy-never-made.db";
  Database database;
  for (const std::string& statement :
       {"ATTACH '" + path + "' AS other", "VACUUM INTO '" + path + "'",
        "/* */ attach database '" + path + "' as other",
        "CREATE TABLE t AS SELECT load_extension('" + path + "')", std::string("PRAGMA temp_store = FILE")})
    EXPECT_EQ(database.run(statement).kind, Verdict::Kind::Refused) << statement;
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(Database, GoesOnAfterAStatementPassesALimit) {
  Database database;
  EXPECT_EQ(
      database.run("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n").kind,
      Verdict::Kind::PastLimit);
  EXPECT_EQ(database.run("SELECT zeroblob(1000000000)").kind, Verdict::Kind::PastLimit);
  EXPECT_TRUE(database.run("CREATE TABLE t (a)").isAccepted());
}

TEST(Database, SomeChangesFailOnlyIfThereIsARow) {
  constexpr std::string_view schema =
      "CREATE TABLE parents (id TEXT PRIMARY KEY CHECK (length(id) > 5));"
      "CREATE TABLE children (parent TEXT NOT NULL REFERENCES parents, data BLOB) STRICT";
  constexpr std::string_view change = "ALTER TABLE children ADD COLUMN at TEXT DEFAULT CURRENT_TIMESTAMP";
  Database empty;
  ASSERT_TRUE(empty.run(schema).isAccepted());
  EXPECT_TRUE(empty.run(change).isAccepted());
  Database filled;
  ASSERT_TRUE(filled.run(schema).isAccepted());
  EXPECT_THAT(filled.addRowToEachTable(), IsEmpty());
  EXPECT_TRUE(filled.run(change).fails());
}

TEST(Database, SaysWhatAStatementTouches) {
  Database database;
  ASSERT_TRUE(database
                  .run("CREATE TABLE Parents (id INTEGER PRIMARY KEY, Name); CREATE TABLE children (parent "
                       "REFERENCES parents ON DELETE CASCADE)")
                  .isAccepted());
  EXPECT_THAT(database.prepare("DELETE FROM parents WHERE id = ?").deletes,
              ElementsAre("children", "parents"));
  EXPECT_THAT(database.prepare("UPDATE parents SET name = 1").updates, ElementsAre(Pair("parents", "name")));
  EXPECT_EQ(database.prepare("SELECT p.Age FROM parents p").verdict.name, "age");
  EXPECT_EQ(database.tables().at(1).rowid, "id");
}

TEST(Database, ATrialOfAChangeLeavesNothing) {
  Database database;
  ASSERT_TRUE(database.run("CREATE TABLE t (a, b)").isAccepted());
  constexpr std::string_view query = "SELECT b FROM t WHERE a = ?";
  EXPECT_THAT(database.prepareWithIndex("i", "CREATE INDEX i ON t (a)", query).plan.at(0).detail,
              ::testing::StartsWith("SEARCH"));
  EXPECT_EQ(database.prepare(query).plan.at(0).detail, "SCAN t");

  ASSERT_TRUE(database.run("CREATE INDEX i ON t (b)").isAccepted());
  database.prepareWithIndex("i", "CREATE INDEX IF NOT EXISTS i ON t (a)", query);
  EXPECT_THAT(database.tables().at(0).indexes.at(0).columns, ::testing::ElementsAre("b"));
}

} // namespace
} // namespace durable::storage
