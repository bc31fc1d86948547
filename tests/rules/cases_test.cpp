#include "tests/support/cases.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

class Cases : public ::testing::TestWithParam<std::string> {};

TEST_P(Cases, GiveTheLabelledFindings) {
  const Case labelled = readCase(GetParam());
  EXPECT_THAT(labelled.failures(labelled.findings()), ::testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Rules, Cases, ::testing::ValuesIn(caseNames()),
                         [](const auto& it) { return testName(it.param); });

} // namespace
} // namespace durable::testing
