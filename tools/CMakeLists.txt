foreach(folder lib usage audit lsp review cli clang-tidy dev/compare-parsers dev/linters)
  add_subdirectory(${folder})
endforeach()
