add_executable(list-constructs EXCLUDE_FROM_ALL list_constructs.cpp)
durable_own_code(list-constructs)
target_link_libraries(list-constructs PRIVATE durable_parsers llvm_support)

# tests/e2e/wrangler compares what this prints with Wrangler's own reading.
if(DURABLE_TESTS)
  add_executable(list-environments list_environments.cpp)
  durable_own_code(list-environments)
  target_link_libraries(list-environments PRIVATE durable_parsers llvm_support nlohmann_json::nlohmann_json)
endif()
