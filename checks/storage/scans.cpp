#include "checks/storage/scans.h"

#include "parsers/sql/selects.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::storage {
namespace {

using Columns = std::vector<std::string>;
using sql::Select;

/// Reads a plan together with the clauses that it is for, since its words alone mislead.
class PlanReader {
public:
  PlanReader(const Model& model, const Judged& statement, const Prepared& prepared, const Columns& newIndex)
      : model_(model), statement_(statement), prepared_(prepared), newIndex_(newIndex),
        tokens_(sql::tokenize(statement.text)), selects_(sql::selectsIn(tokens_)) {}

  std::vector<Scan> scans() {
    std::vector<Scan> found;
    for (const PlanLine& line : prepared_.plan)
      if (std::optional<Scan> scan = scanIn(line))
        found.push_back(std::move(*scan));
    return found;
  }

private:
  bool isInSubquery(const PlanLine& line) const {
    const auto parent = std::ranges::find(prepared_.plan, line.parent, &PlanLine::id);
    return line.parent != 0 && parent != prepared_.plan.end() && parent->id != line.id &&
           (contains(parent->detail, "SCALAR SUBQUERY") || contains(parent->detail, "LIST SUBQUERY") ||
            isInSubquery(*parent));
  }

  /// The first select that reads under that name and has not had its line yet.
  std::pair<const Select*, const sql::Source*> takeSource(const PlanLine& line, const std::string& alias) {
    for (const Select& select : selects_)
      for (const sql::Source& source : select.sources)
        if (source.alias == alias &&
            (select.position == Select::Position::AsTable ||
             isInSubquery(line) == (select.position != Select::Position::Outermost)) &&
            taken_.insert(&source).second)
          return {&select, &source};
    return {};
  }

  std::optional<Scan> scanIn(const PlanLine& line) {
    const llvm::StringRef verb = llvm::StringRef(line.detail).split(' ').first;
    const llvm::StringRef rest = llvm::StringRef(line.detail).split(' ').second;
    if (verb != "SCAN" && verb != "SEARCH")
      return std::nullopt;
    const std::string alias = rest.split(' ').first.lower();
    const auto [select, source] = takeSource(line, alias);
    const Table* table = model_.table(source ? source->table : alias);
    const bool isAutomatic = rest.contains("AUTOMATIC");
    // A virtual table's own index is described after the colon.
    if (!table || (table->isVirtual && !line.detail.ends_with("INDEX 0:")) ||
        (verb == "SEARCH" && rest.contains('(') && !isAutomatic) ||
        std::ranges::any_of(table->indexes, [&](const Index& it) {
          return it.isPartial && containsName(rest.lower(), it.name);
        }))
      return std::nullopt;
    if (!select)
      return verb == "SCAN" ? scanOfChildren(*table) : std::nullopt;
    // A test of no column may keep the loop from starting.
    if (std::ranges::any_of(select->tests, [](const sql::Test& it) {
          return it.column.empty() && std::ranges::none_of(it.operand, &sql::Token::isName);
        }))
      return std::nullopt;
    Scan scan{table, Scan::Purpose::Everything};
    scan.isAggregate = select->isAggregate() || !select->groupBy.empty();
    scan.sorts = std::ranges::any_of(prepared_.plan, [&](const PlanLine& it) {
      return it.parent == line.parent &&
             (it.detail.ends_with("B-TREE FOR ORDER BY") || it.detail.ends_with("B-TREE FOR GROUP BY"));
    });
    const std::string extreme = verb == "SEARCH" && !isAutomatic ? extremeIn(*select) : "";
    const bool isInOrder = !extreme.empty() && leadsAnIndex(*table, extreme);
    // Of a subquery or a compound, the limit may be another select's.
    if ((select->position == Select::Position::AsTable || select->isCompound) && select->limit.empty() &&
        sql::mentions(tokens_, "limit"))
      return std::nullopt;
    const bool isLimited = !select->limit.empty() || select->position == Select::Position::InExists ||
                           (select->position == Select::Position::AsValue && isScalar(line));
    scan.mayEndEarly = isInOrder || (isLimited && !scan.sorts && !select->isAggregate() && !isAutomatic);
    describe(scan, *select, alias, extreme);
    if (table->isVirtual)
      scan.candidates.clear();
    if (scan.mayEndEarly &&
        (scan.purpose != Scan::Purpose::Filter || (!scan.isSelective && scan.flags.empty())))
      return std::nullopt;
    return scan;
  }

  bool isScalar(const PlanLine& line) const {
    const auto parent = std::ranges::find(prepared_.plan, line.parent, &PlanLine::id);
    return parent != prepared_.plan.end() && contains(parent->detail, "SCALAR");
  }

  /// Deleting a row looks for the rows that refer to it.
  std::optional<Scan> scanOfChildren(const Table& table) const {
    if (statement_.verb != sql::Verb::Delete || table.references.empty())
      return std::nullopt;
    Scan scan{.table = &table, .purpose = Scan::Purpose::Filter, .isSelective = true};
    for (const auto& [column, parent] : table.references)
      if (parent == statement_.table)
        scan.candidates.push_back({column});
    return scan.candidates.empty() ? std::nullopt : std::optional(scan);
  }

  static std::string extremeIn(const Select& select) {
    const sql::Tokens results = select.results;
    for (size_t i = 0; i + 2 < results.size(); ++i)
      if (results[i].isAny({"min", "max"}) && results[i + 1].is("(")) {
        const sql::Tokens inside = results.subspan(i + 2);
        const std::string column =
            sql::columnIn({inside.begin(), std::ranges::find(inside, results[i].depth, &sql::Token::depth)});
        return column.empty() ? "(expression)" : column;
      }
    return "";
  }

  bool leadsAnIndex(const Table& table, const std::string& column) const {
    return column == table.rowid || isOneOf(column, {"rowid", "oid", "_rowid_"}) ||
           (!newIndex_.empty() && newIndex_[0] == column) ||
           std::ranges::any_of(table.indexes, [&](const Index& it) {
             return !it.columns.empty() &&
                    (it.columns[0] == column || (it.columns[0].empty() && !table.has(column)));
           });
  }

  /// The terms of an index that gives the rows in order. Empty if it would take more than this table's
  /// columns.
  static Columns orderOf(const Select& select, const Table& table) {
    Columns terms;
    const std::vector<sql::Tokens> items = sql::splitAt(select.orderBy, ",");
    for (const sql::Tokens item : items) {
      const std::string column = sql::columnIn(item);
      if (!table.has(column))
        return {};
      const bool isReversed = item.back().is("desc") != items[0].back().is("desc");
      if (column != table.rowid || isReversed)
        terms.push_back(isReversed ? column + " DESC" : column);
    }
    return terms;
  }

  static void describe(Scan& scan, const Select& select, const std::string& alias,
                       const std::string& extreme) {
    const Table& table = *scan.table;
    Columns equal;
    Columns ranges;
    for (const sql::Test& test : select.tests) {
      if (!table.has(test.column) || (!test.qualifier.empty() && test.qualifier != alias))
        continue;
      const bool isEqual = test.form == sql::Test::Form::Equal;
      if (Columns& kind = isEqual ? equal : ranges; std::ranges::count(kind, test.column) == 0)
        kind.push_back(test.column);
      const bool varies = test.isBound() || (test.operand.size() == 3 && test.operand[1].is(".")) ||
                          sql::mentions(test.operand, "select");
      // A range, or a flag, from the newest row back is mostly met at once.
      if (isEqual && !varies && !(scan.mayEndEarly && sql::mentions(select.orderBy, "desc")))
        scan.flags.push_back(test.column);
      scan.isSelective |=
          isEqual ? varies : !scan.mayEndEarly && test.operand.size() > (test.isBound() ? 0U : 1U);
    }
    const Columns order = table.has(extreme) ? Columns{extreme} : orderOf(select, table);
    const bool wantsFew = !select.limit.empty() && !scan.isAggregate && scan.sorts;
    scan.purpose = !select.tests.empty() ? Scan::Purpose::Filter
                   : !extreme.empty()    ? Scan::Purpose::Extreme
                   : wantsFew            ? Scan::Purpose::Sort
                                         : Scan::Purpose::Everything;
    scan.isSelective |= !scan.mayEndEarly && (wantsFew || !extreme.empty());
    const auto offer = [&](Columns first, const Columns& then) {
      std::ranges::copy_if(then, std::back_inserter(first),
                           [&](const std::string& it) { return std::ranges::count(equal, it) == 0; });
      if (!first.empty())
        scan.candidates.push_back(std::move(first));
    };
    offer(equal, ranges.empty() ? order : Columns{ranges[0]});
    for (const std::string& column :
         select.sources.size() > 1 && !select.tests.empty() ? table.columns : Columns())
      if (sql::mentions(select.from, column) && column != table.rowid)
        offer({column}, {});
  }

  const Model& model_;
  const Judged& statement_;
  const Prepared& prepared_;
  const Columns& newIndex_;
  std::vector<sql::Token> tokens_;
  std::vector<Select> selects_;
  std::set<const sql::Source*> taken_;
};

std::optional<IndexAdvice> provenIndex(const Model& model, const Judged& statement, const Scan& scan) {
  const auto scansOfTable = [&](const Prepared& prepared, const Columns& index) {
    return std::ranges::count(PlanReader(model, statement, prepared, index).scans(), scan.table,
                              &Scan::table);
  };
  for (const Columns& terms : scan.candidates) {
    std::string name = scan.table->name + "_by";
    Columns spelled;
    for (const std::string& term : terms) {
      const std::string column = term.substr(0, term.rfind(" DESC"));
      name += "_" + column;
      spelled.push_back(spelledInSql(column) + term.substr(column.size()));
    }
    const std::string create = concat("CREATE INDEX IF NOT EXISTS ", spelledInSql(name), " ON ",
                                      spelledInSql(scan.table->name), " (", llvm::join(spelled, ", "), ")");
    const Prepared planned = model.database()->prepareWithIndex(name, create, statement.text);
    if (planned.verdict.isAccepted() && scansOfTable(planned, terms) < scansOfTable(statement, {}))
      return IndexAdvice{terms, create};
  }
  return std::nullopt;
}

} // namespace

std::vector<Scan> scansOf(const Model& model, const Judged& statement) {
  if (!statement.verdict.isAccepted() || !statement.isInView() || statement.plan.empty())
    return {};
  return PlanReader(model, statement, statement, {}).scans();
}

std::optional<IndexAdvice> indexFor(const Model& model, const Judged& statement, const Scan& scan) {
  // The database's budget is for the life of the class, however often that is checked.
  std::string key = concat(statement.text, "\n", scan.table->name);
  for (const Columns& terms : scan.candidates)
    key += "\n" + llvm::join(terms, ",");
  return model.type().cached<std::optional<IndexAdvice>>(key,
                                                         [&] { return provenIndex(model, statement, scan); });
}

} // namespace durable::storage
