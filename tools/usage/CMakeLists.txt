durable_layer(. durable_http)
durable_skip_optimizing(durable_usage)
target_link_libraries(durable_usage PRIVATE nlohmann_json::nlohmann_json)
