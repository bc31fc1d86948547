durable_layer(. durable_usage)
target_link_libraries(durable_audit PRIVATE nlohmann_json::nlohmann_json)
durable_skip_optimizing(durable_audit)
