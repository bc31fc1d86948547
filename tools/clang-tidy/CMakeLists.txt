if(NOT EXISTS ${LLVM_INCLUDE_DIR}/clang-tidy/ClangTidyCheck.h)
  message(WARNING "${LLVM_INCLUDE_DIR} has no clang-tidy headers, so the clang-tidy plugin is not built")
  return()
endif()

# It links no LLVM library: it must use the copy in the clang-tidy that loads it.
add_library(durable-clang-tidy MODULE module.cpp diagnostics.cpp)
durable_expose_headers(durable-clang-tidy tools/clang-tidy)
durable_own_code(durable-clang-tidy)
target_link_libraries(durable-clang-tidy PRIVATE durable_output llvm_headers)
durable_skip_optimizing(durable-clang-tidy)
target_link_options(durable-clang-tidy PRIVATE $<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>)
install(TARGETS durable-clang-tidy LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
