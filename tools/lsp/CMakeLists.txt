durable_layer(. durable_output)
target_link_libraries(durable_lsp PRIVATE nlohmann_json::nlohmann_json)
# Each keystroke passes through here, but nlohmann/json is slow to optimize further.
target_compile_options(durable_lsp PRIVATE $<$<CONFIG:Release>:-O1>)
