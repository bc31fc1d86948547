durable_layer(. durable_git durable_usage)
durable_skip_optimizing(durable_review)
target_link_libraries(durable_review PRIVATE nlohmann_json::nlohmann_json)
