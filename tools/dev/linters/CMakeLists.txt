add_library(lint-own-code-only MODULE EXCLUDE_FROM_ALL own_code_only.cpp)
target_link_libraries(lint-own-code-only PRIVATE llvm_headers)
target_link_options(lint-own-code-only PRIVATE ${durable_use_symbols_of_host})
durable_skip_optimizing(lint-own-code-only)
