find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp parsers/*.cpp checks/*.cpp rules/*.cpp tools/*.cpp)
add_executable(durable-tests ${sources})
durable_expose_headers(durable-tests tests/support)
durable_enable_warnings(durable-tests)
# The tests spend their time in the libraries, so their own code is not worth optimizing.
target_compile_options(durable-tests PRIVATE -O0)
target_compile_definitions(durable-tests PRIVATE DURABLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(durable-tests PRIVATE durable_cli llvm_support GTest::gmock GTest::gtest_main)
gtest_discover_tests(durable-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
