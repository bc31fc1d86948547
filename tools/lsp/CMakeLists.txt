durable_layer(durable_lsp)
target_link_libraries(durable_lsp PUBLIC durable_output PRIVATE nlohmann_json::nlohmann_json)
# Messages take little time beside the analysis, and nlohmann/json is slow to optimize.
target_compile_options(durable_lsp PRIVATE -O1)
