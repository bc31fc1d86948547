if(DURABLE_SANITIZE)
  # Assertions stay on, and the first report ends the run.
  set(CMAKE_C_FLAGS_RELEASE "-O1")
  set(CMAKE_CXX_FLAGS_RELEASE "-O1")
  add_compile_options(-g1 -fno-omit-frame-pointer -fsanitize=${DURABLE_SANITIZE} -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${DURABLE_SANITIZE})
endif()

if(DURABLE_FUZZ)
  # Only our own code guides the fuzzer: tree-sitter's tables would drown it.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
endif()
