# NAME_fuzzer.cpp becomes fuzz-NAME; tools/dev/fuzz runs it. Without DURABLE_FUZZ it is only compiled, so that
# it keeps up with the code.
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  string(REGEX REPLACE ".*/(.*)_fuzzer\\.cpp" "fuzz-\\1" target ${source})
  if(DURABLE_FUZZ)
    add_executable(${target} ${source})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target} OBJECT ${source})
  endif()
  durable_own_code(${target})
  target_link_libraries(${target} PRIVATE durable_test_support)
endforeach()
