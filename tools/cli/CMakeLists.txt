durable_layer(durable_cli)
target_link_libraries(durable_cli PUBLIC durable_audit durable_fix durable_git durable_init durable_lsp
                                         durable_output durable_review PRIVATE CLI11::CLI11)
# Reading arguments takes no time, and CLI11 is slow to optimize.
target_compile_options(durable_cli PRIVATE -O0)

add_executable(durable-tidy main.cpp)
durable_enable_warnings(durable-tidy)
# The analysis comes first, so that the linker keeps its optimized copies of the templates that both use.
target_link_libraries(durable-tidy PRIVATE -Wl,--whole-archive durable_parsers durable_checks
                                           -Wl,--no-whole-archive durable_cli llvm_support)
install(TARGETS durable-tidy)
