durable_layer(. durable_audit durable_fix durable_init durable_lsp durable_review durable_usage)
target_link_libraries(durable_cli PRIVATE CLI11::CLI11)
durable_skip_optimizing(durable_cli)

durable_objects_of(optimized git output lsp)
add_executable(durable-tidy main.cpp ${optimized})
durable_own_code(durable-tidy)
target_link_libraries(durable-tidy PRIVATE durable_cli llvm_support)
install(TARGETS durable-tidy)
