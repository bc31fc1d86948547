find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(durable_test_support STATIC ${sources})
durable_expose_headers(durable_test_support tests/support)
durable_own_code(durable_test_support)
# The tests spend their time in the libraries, so their own code is not worth optimizing.
target_compile_options(durable_test_support PUBLIC -O0)
target_compile_definitions(durable_test_support PUBLIC DURABLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(durable_test_support PUBLIC durable_cli llvm_support)

add_subdirectory(fuzz)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS parsers/*.cpp checks/*.cpp rules/*.cpp tools/*.cpp)
add_executable(durable-tests ${sources})
durable_own_code(durable-tests)
target_link_libraries(durable-tests PRIVATE durable_test_support GTest::gmock GTest::gtest_main)

# A process takes longer to start than most tests take to run, so each core gets one process.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR last "${cores} - 1")
foreach(shard RANGE ${last})
  add_test(NAME unit-${shard} COMMAND durable-tests --gtest_brief=1)
  set_tests_properties(unit-${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=${cores};GTEST_SHARD_INDEX=${shard}")
endforeach()
