# NAME_fuzzer.cpp becomes fuzz-NAME; tools/dev/fuzz runs it. Other builds have a target for it only so that
# clang-tidy finds its command.
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  string(REGEX REPLACE ".*/(.*)_fuzzer\\.cpp" "fuzz-\\1" target ${source})
  if(durable_fuzzes)
    add_executable(${target} ${source})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  durable_own_code(${target})
  target_link_libraries(${target} PRIVATE durable_test_support)
endforeach()
