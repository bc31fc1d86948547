durable_layer(durable_cli)
target_link_libraries(durable_cli PUBLIC durable_audit durable_fix durable_git durable_init durable_lsp
                                         durable_output durable_review PRIVATE CLI11::CLI11)
# Reading arguments takes no time, and CLI11 is slow to optimize.
target_compile_options(durable_cli PRIVATE -O0)

add_executable(durable-tidy main.cpp)
durable_enable_warnings(durable-tidy)
target_link_libraries(durable-tidy PRIVATE durable_cli llvm_support)
install(TARGETS durable-tidy)
