add_library(lint-own-code-only MODULE EXCLUDE_FROM_ALL own_code_only.cpp)
target_link_libraries(lint-own-code-only PRIVATE llvm_headers)
target_compile_options(lint-own-code-only PRIVATE -O0)
