if(DURABLE_SANITIZE)
  # Unoptimized, since the build takes far longer than the tests. The first report ends the run.
  set(CMAKE_C_FLAGS_RELEASE "-O0")
  set(CMAKE_CXX_FLAGS_RELEASE "-O0")
  add_compile_options(-g1 -fsanitize=${DURABLE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${DURABLE_SANITIZE})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

# One build serves the unit tests and the fuzzers.
if(DURABLE_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(durable_fuzzes ON)
  # Only our own code guides the fuzzer: tree-sitter's tables would drown it.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
elseif(DURABLE_FUZZ)
  set(durable_fuzzes ON)
  # For speed it only counts edges, and the only checks are assertions, with the standard library's among them.
  add_compile_options(-g1 -UNDEBUG $<$<COMPILE_LANGUAGE:CXX>:-fsanitize-coverage=inline-8bit-counters,pc-table>)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
