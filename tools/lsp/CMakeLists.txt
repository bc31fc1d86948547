durable_layer(. durable_output durable_git)
target_link_libraries(durable_lsp PRIVATE nlohmann_json::nlohmann_json)
durable_optimize_lightly(durable_lsp)
