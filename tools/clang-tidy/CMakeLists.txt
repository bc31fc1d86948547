if(NOT EXISTS ${LLVM_INCLUDE_DIR}/clang-tidy/ClangTidyCheck.h)
  message(WARNING "${LLVM_INCLUDE_DIR} has no clang-tidy headers, so the clang-tidy plugin is not built")
  return()
endif()

durable_layer(. durable_output)
durable_skip_optimizing(durable_clang-tidy)

# It links no LLVM library: it must use the copy in the clang-tidy that loads it.
durable_objects_of(objects output clang-tidy)
add_library(durable-clang-tidy MODULE ${objects})
target_link_libraries(durable-clang-tidy PRIVATE durable_output)
target_link_options(durable-clang-tidy PRIVATE ${durable_use_symbols_of_host})
install(TARGETS durable-clang-tidy LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
