#include "checks/platform/cron.h"

#include "parsers/text.h"

#include <array>
#include <llvm/ADT/StringRef.h>
#include <set>

// Source: `parseCronExpression` of the cron-schedule package, which the Agents SDK uses.
namespace durable {
namespace {

struct CronField {
  int least;
  int most;
  /// Three letters for each value, from the least.
  std::string_view names;

  std::optional<int> valueOf(llvm::StringRef word) const {
    constexpr size_t letters = 3;
    int number = 0;
    if (!word.getAsInteger(10, number))
      return number >= least && number <= most + 1 ? std::optional(number) : std::nullopt;
    const size_t at = word.size() == letters ? names.find(word.lower()) : std::string_view::npos;
    return at == std::string_view::npos ? std::nullopt
                                        : std::optional(least + static_cast<int>(at / letters));
  }

  /// The share of its values that the text chooses, or 0 if that is not understood.
  double shareOf(std::string_view text) const {
    const int count = most - least + 1;
    std::set<int> chosen;
    for (const llvm::StringRef item : split(text, ',')) {
      const auto [range, stride] = item.split('/');
      const auto [from, to] = range.split('-');
      int step = 1;
      const std::optional<int> first = range == "*" ? least : valueOf(from);
      const std::optional<int> last = range == "*" ? most : to.empty() ? first : valueOf(to);
      if (!first || !last || (!stride.empty() && stride.getAsInteger(10, step)) || step < 1)
        return 0;
      for (int value = *first; value <= *last; value += std::min(step, count))
        chosen.insert((value - least) % count);
    }
    return static_cast<double>(chosen.size()) / count;
  }
};

constexpr std::array<CronField, 6> cronFields{{{0, 59},
                                               {0, 59},
                                               {0, 23},
                                               {1, 31},
                                               {1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
                                               {0, 6, "sunmontuewedthufrisat"}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> cronNicknames{
    {{"@yearly", "0 0 1 1 *"},
     {"@annually", "0 0 1 1 *"},
     {"@monthly", "0 0 1 * *"},
     {"@weekly", "0 0 * * 0"},
     {"@daily", "0 0 * * *"},
     {"@hourly", "0 * * * *"},
     {"@minutely", "* * * * *"}}};

} // namespace

std::optional<double> periodOfCron(std::string_view expression) {
  for (const auto& [nickname, meaning] : cronNicknames)
    expression = expression == nickname ? meaning : expression;
  std::vector<std::string_view> texts = split(expression, ' ');
  if (texts.size() + 1 == cronFields.size())
    texts.insert(texts.begin(), "0");
  if (texts.size() != cronFields.size())
    return std::nullopt;
  std::array<double, cronFields.size()> shares{};
  std::ranges::transform(cronFields, texts, shares.begin(), &CronField::shareOf);
  if (std::ranges::count(shares, 0) > 0)
    return std::nullopt;
  const auto [second, minute, hour, day, month, weekday] = shares;
  // If both kinds of day are limited, either will do.
  const double days = day < 1 && weekday < 1 ? day + weekday - day * weekday : day * weekday;
  return 1000 / (second * minute * hour * days * month);
}

} // namespace durable
