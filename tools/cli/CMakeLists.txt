durable_layer(durable_cli)
target_link_libraries(durable_cli PUBLIC durable_output PRIVATE CLI11::CLI11)
target_compile_definitions(durable_cli PRIVATE DURABLE_VERSION="${PROJECT_VERSION}")

add_executable(durable-tidy main.cpp)
durable_enable_warnings(durable-tidy)
target_link_libraries(durable-tidy PRIVATE durable_cli llvm_support)
install(TARGETS durable-tidy)
