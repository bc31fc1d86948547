durable_layer(. durable_audit durable_fix durable_init durable_lsp durable_review)
target_link_libraries(durable_cli PRIVATE CLI11::CLI11)
durable_skip_optimizing(durable_cli)

add_executable(durable-tidy main.cpp)
durable_own_code(durable-tidy)
# The analysis comes first, so that the linker keeps its optimized copies of the templates that both use.
target_link_libraries(durable-tidy PRIVATE -Wl,--whole-archive durable_parsers durable_files durable_trace
                                           durable_facts durable_project -Wl,--no-whole-archive
                                           durable_cli llvm_support)
install(TARGETS durable-tidy)
