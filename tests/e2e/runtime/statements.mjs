// Statements for the differential test, valid and not. Each is its text, or its text and its bindings.

export const schema = [
  `CREATE TABLE IF NOT EXISTS events (id INTEGER PRIMARY KEY, kind TEXT, actor TEXT, at INTEGER, score INTEGER, body TEXT)`,
  "CREATE INDEX IF NOT EXISTS events_by_actor ON events (actor, at)",
  "CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, event INTEGER REFERENCES events (id) ON DELETE CASCADE, tag TEXT)",
  "CREATE INDEX IF NOT EXISTS notes_tagged ON notes (id) WHERE tag = 'rare'",
];
export const rows = 300;
export const filling = [
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})
   INSERT INTO events SELECT i, 'k' || i, 'a' || i, i, i, '{}' FROM n`,
  "INSERT INTO notes SELECT id, id, 't' || id FROM events",
];

const from = (clauses) => clauses.map((clause) => (Array.isArray(clause) ? [`SELECT * FROM events ${clause[0]}`, ...clause.slice(1)] : `SELECT * FROM events ${clause}`));

/** No row has the values that are bound here. */
const plans = [
  ...from([
    "", "LIMIT 10", "ORDER BY id DESC LIMIT 10", "ORDER BY actor LIMIT 10", "ORDER BY actor, at LIMIT 10", "ORDER BY at LIMIT 10",
    "ORDER BY score DESC, id LIMIT 5", "ORDER BY actor, score LIMIT 5", "ORDER BY score", "LIMIT 10 OFFSET 20",
    ["WHERE id = ?", 0], ["WHERE id > ?", 999], ["WHERE actor = ?", "x"], ["WHERE actor = ? AND at > ?", "x", 0],
    ["WHERE at = ?", 0], ["WHERE at < ?", 0], ["WHERE ? > at", 0], ["WHERE at BETWEEN ? AND ?", -2, -1], ["WHERE kind = ?", "x"],
    ["WHERE kind = ? LIMIT 1", "x"], ["WHERE kind = ? ORDER BY id DESC LIMIT 1", "x"], ["WHERE kind IN (?, ?)", "x", "y"],
    ["WHERE kind LIKE ?", "x%"], ["WHERE lower(actor) = ?", "x"], ["WHERE kind = ? OR actor = ?", "x", "x"],
    ["WHERE id = ? OR actor = ?", 0, "x"], ["WHERE (kind = ? AND score > ?)", "x", 0], ["WHERE body ->> 'a' = ?", "x"],
    "WHERE kind <> 'x' ORDER BY id DESC LIMIT 3", "WHERE kind IS NOT NULL LIMIT 3", ["WHERE at > ? ORDER BY id DESC LIMIT 3", 0],
    ["AS e WHERE e.kind = ?", "x"], ["e JOIN notes n ON n.event = e.id WHERE e.id = ?", 1],
    ["e JOIN notes n ON n.event = e.id WHERE n.id = ?", 1], ["e LEFT JOIN notes n ON n.event = e.id WHERE e.actor = ?", "a1"],
    "e JOIN notes n ON n.event = e.id ORDER BY n.id LIMIT 2", ["WHERE id IN (SELECT event FROM notes WHERE tag = ?)", "x"],
    "WHERE id IN (SELECT id FROM events ORDER BY id DESC LIMIT 3)", "WHERE id = (SELECT MAX(id) FROM events)",
    "WHERE id = (SELECT id FROM events)", "WHERE score = (SELECT MAX(score) FROM events) AND id = 1",
  ]),
  ...["COUNT(*)", "SUM(score)", "MAX(id)", "MIN(rowid)", "MAX(actor)", "MAX(at)", "MIN(score)", "MIN(id), MAX(id)", "COALESCE(MAX(score), 0) + 1",
    "MAX(score + 1)", "DISTINCT kind"].map((result) => `SELECT ${result} FROM events`),
  "SELECT COUNT(*) FROM events LIMIT 1", "SELECT DISTINCT kind FROM events LIMIT 2", "SELECT kind, COUNT(*) FROM events GROUP BY kind LIMIT 2",
  "SELECT actor, COUNT(*) FROM events GROUP BY actor LIMIT 2", ["SELECT MAX(at) FROM events WHERE actor = ?", "a1"],
  ["SELECT MAX(id) FROM events WHERE kind = ?", "x"], "SELECT EXISTS (SELECT 1 FROM events)",
  ["SELECT EXISTS (SELECT 1 FROM events WHERE kind = ?)", "x"], "SELECT * FROM (SELECT * FROM events) LIMIT 2",
  "SELECT * FROM (SELECT * FROM events ORDER BY id DESC LIMIT 5) ORDER BY id", "WITH e AS (SELECT * FROM events) SELECT * FROM e LIMIT 2",
  "SELECT id FROM events UNION ALL SELECT id FROM notes LIMIT 2", "SELECT COUNT(*) FROM (SELECT 1 FROM events LIMIT 5)",
  "SELECT id FROM notes WHERE tag = 'rare'", "SELECT COUNT(*) OVER () FROM events LIMIT 1",
  ["UPDATE events SET score = 0 WHERE kind = ?", "x"], ["UPDATE events SET score = 0 WHERE id = ?", 1],
  ["DELETE FROM notes WHERE id = ?", 1], ["DELETE FROM events WHERE id = ?", 1], ["DELETE FROM notes WHERE tag = ?", "x"],
];

const functions = [
  "abs(1)", "concat(1, 2)", "concat_ws('-', 1, 2)", "string_agg(kind, ',')", "octet_length('a')", "unhex('41')", "timediff('2020-01-01', '2019-01-01')",
  "jsonb('{}')", "jsonb_array(1)", "jsonb_extract('{}', '$.a')", "jsonb_insert('{}', '$.a', 1)", "jsonb_object('a', 1)", "jsonb_patch('{}', '{}')",
  "jsonb_remove('{}', '$.a')", "jsonb_replace('{}', '$.a', 1)", "jsonb_set('{}', '$.a', 1)", "jsonb_group_array(1)", "jsonb_group_object('a', 1)",
  "json_valid('{}', 1)", "iif(1, 2)", "iif(1, 2, 3)", "iif(0, 1, 1, 2, 3)", "if(1, 2, 3)", "pow(2, 2)", "power(2, 2)", "ceil(1.5)", "ceiling(1.5)", "log(10)",
  "log10(10)", "log2(8)", "sqlite_version()", "sqlite_source_id()", "subtype(1)", "unistr('a')", "json_pretty('{}')", "json_error_position('{}')",
  "soundex('a')", "median(score)", "percentile(score, 50)", "now()", "uuid()", "gen_random_uuid()", "greatest(1, 2)", "len('a')", "'a' REGEXP 'a'",
  "unixepoch()", "unixepoch('subsec')", "format('%d', 1)", "substring('ab', 1)", "substr('ab')", "length(1, 2)", "coalesce(1)", "sign(1)", "date('now')",
  "strftime('%s')", "group_concat(kind ORDER BY at)", "group_concat(kind, ',' ORDER BY at DESC, id)", "json_group_array(DISTINCT kind ORDER BY kind)",
  "row_number() OVER (ORDER BY at)", "sum(score) FILTER (WHERE at > 1)", "1_000", "1_000.5", "0x1_F", "1 IS DISTINCT FROM 2", "body ->> '$.a'",
  '"no such name"', 'events."no such name"', "randomblob(4)", "changes()", "last_insert_rowid()", "load_extension('none')", "1::text", "CURRENT_TIMESTAMP",
].map((call) => `SELECT ${call} FROM events WHERE id = 1`);

const pragmas = [
  "table_list", "table_info(events)", "TABLE_INFO('events')", "main.table_info(events)", "table_xinfo(events)", "index_list(events)", "index_info(events_by_actor)",
  "index_xinfo(events_by_actor)", "foreign_key_list(notes)", "foreign_key_check", "foreign_keys", "foreign_keys = ON", "defer_foreign_keys = ON",
  "case_sensitive_like = OFF", "ignore_check_constraints = OFF", "legacy_alter_table = OFF", "recursive_triggers = OFF", "reverse_unordered_selects = OFF",
  "quick_check", "data_version", "page_size", "page_size = 4096", "user_version", "user_version = 1", "journal_mode = WAL", "synchronous = NORMAL",
  "cache_size = 100", "busy_timeout = 5", "integrity_check", "page_count", "auto_vacuum", "wal_checkpoint",
].map((pragma) => `PRAGMA ${pragma}`);

const selects = (count) => Array(count).fill("SELECT 1").join(" UNION ALL ");
const marks = (count) => [`SELECT 1 WHERE 1 IN (${Array(count).fill("?")})`, ...Array(count).fill(1)];
const columns = (count) => Array.from({ length: count }, (_, i) => `c${i}`).join(", ");

const others = [
  "BEGIN", "begin immediate transaction", "COMMIT", "END", "ROLLBACK", "SAVEPOINT a", "RELEASE a", "VACUUM", "ATTACH ':memory:' AS other", "DETACH other",
  "CREATE TEMP TABLE t (a)", "CREATE TABLE temp.t (a)", "CREATE TEMPORARY VIEW v AS SELECT 1", "CREATE TABLE _cf_mine (a)", "CREATE TABLE IF NOT EXISTS _CF_mine (a)",
  "CREATE TABLE cf_mine (a)", "CREATE VIEW v AS SELECT 1", "CREATE VIRTUAL TABLE s USING fts5(a)", "CREATE VIRTUAL TABLE s USING FTS5(a)", "CREATE VIRTUAL TABLE s USING fts4(a)",
  "CREATE VIRTUAL TABLE s USING fts5(a, content='', contentless_delete=1)", "CREATE VIRTUAL TABLE s USING fts5(a, tokenize='trigram remove_diacritics 1')",
  "CREATE VIRTUAL TABLE s USING rtree(id, a, b)", "CREATE TABLE t (a TEXT) STRICT", "CREATE TABLE t (a VARCHAR) STRICT", "CREATE TABLE t (a, a)",
  "CREATE TABLE t (a TEXT PRIMARY KEY AUTOINCREMENT)", "CREATE TABLE t (a PRIMARY KEY, b PRIMARY KEY)", "CREATE TABLE t (a,)", "CREATE TABLE t (a) WITHOUT ROWID",
  "CREATE TABLE t (a, INDEX by_a (a))", "CREATE TABLE t (order INTEGER)", "CREATE TABLE t (a DEFAULT (unixepoch()))", "CREATE TABLE t (a DEFAULT (concat(1, 2)))",
  "CREATE TABLE t (a, b AS (concat(a, 1)))", "CREATE TABLE t (a CHECK (octet_length(a) < 1_000))", `CREATE TABLE t (${columns(100)})`, `CREATE TABLE t (${columns(101)})`,
  "CREATE INDEX i ON events (nothing_like_it)", "CREATE INDEX i ON nowhere (a)", "CREATE INDEX i ON events (concat(kind, actor))",
  "CREATE TRIGGER g AFTER INSERT ON notes BEGIN UPDATE events SET score = 1 WHERE id = NEW.event; END",
  "CREATE TRIGGER g BEFORE INSERT ON notes BEGIN SELECT RAISE(ABORT, 'no ' || NEW.tag); END;",
  "ALTER TABLE events ADD COLUMN extra TEXT", "ALTER TABLE events ADD COLUMN IF NOT EXISTS extra TEXT", "ALTER TABLE events ADD COLUMN extra TEXT UNIQUE",
  "ALTER TABLE events RENAME COLUMN body TO text", "ALTER TABLE events DROP COLUMN body", "ALTER TABLE events ALTER COLUMN body SET NOT NULL",
  "ALTER TABLE events ALTER COLUMN body DROP NOT NULL", "ALTER TABLE events ADD CONSTRAINT c CHECK (at > 0)", "ALTER TABLE events ADD CHECK (at > 0)",
  "ALTER TABLE events MODIFY body INTEGER", "DROP TABLE IF EXISTS nowhere", "TRUNCATE TABLE events", "REINDEX", "EXPLAIN QUERY PLAN SELECT 1",
  "SELECT name FROM sqlite_master", "SELECT name FROM sqlite_schema", "SELECT name FROM pragma_table_info('events')", "SELECT value FROM json_each('[1]')",
  "SELECT value FROM jsonb_each('[1]')", "SELECT value FROM generate_series(1, 2)", "SELECT * FROM nowhere", "SELECT nothing_like_it FROM events", "SELEC 1",
  "SELECT * FORM events", "SELECT 'open", "SELECT (1", "SELECT id FROM events, notes LIMIT 1", "SELECT 1 FROM events WHERE COUNT(*) > 1", "SELECT 1, 2 UNION SELECT 1",
  "SELECT 1 FROM events FULL JOIN notes USING (id) WHERE 0", "SELECT kind FROM events WHERE kind ILIKE 'a'", "SELECT 1 AS größe", "SELECT COUNT(*) FROM events WHERE 0 HAVING 1",
  selects(5), selects(6), "VALUES (1), (2), (3), (4), (5), (6), (7)", "INSERT INTO notes (tag) VALUES (1), (2), (3), (4), (5), (6), (7)", marks(100), marks(101),
  "INSERT INTO notes (nothing_like_it) VALUES (1)", "INSERT INTO notes VALUES (1)", "INSERT INTO notes (tag) VALUES (1, 2)", "INSERT IGNORE INTO notes (tag) VALUES (1)",
  "INSERT INTO notes (tag) VALUES (1) ON CONFLICT (tag) DO NOTHING", "INSERT INTO notes (id, tag) VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET tag = excluded.tag",
  "INSERT INTO notes (tag) VALUES (1) RETURNING id", "UPDATE notes SET nothing_like_it = 1 WHERE id = 1", "UPDATE notes SET tag = 1 ORDER BY id LIMIT 1", "DELETE FROM notes ORDER BY id LIMIT 1",
  "SELECT 1;", "SELECT 1;  \n", "SELECT 1 -- one", "SELECT 1; -- one", "SELECT 1; /* one */", "SELECT 1;;", "SELECT 1;; SELECT 2", "-- one\nSELECT 1", "SELECT 1; -- one\nSELECT 2", "", "-- one",
  ["SELECT 1; SELECT ?", 1], ["SELECT ?; SELECT 1", 1], "SELECT ?", ["SELECT 1", 1], ["SELECT ?, ?", 1], ["SELECT ?, ?", [1, 2]], ["SELECT ?1, ?1", 1], ["SELECT ?3", 1], ["SELECT ?3", 1, 2, 3],
  ["SELECT :a, :a, @b, $c", 1, 2, 3], ["SELECT $1, $2", 1, 2], "SELECT '?'", ["SELECT ? -- ?", 1], ["SELECT * FROM ?", "events"], ["CREATE TABLE t (a DEFAULT (?))", 1],
];

export const statements = [...plans, ...functions, ...pragmas, ...others].map((it) => (Array.isArray(it) ? it : [it]));
