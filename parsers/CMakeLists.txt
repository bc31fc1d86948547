durable_layer(.)
target_link_libraries(durable_parsers PRIVATE tree_sitter toml_headers nlohmann_json::nlohmann_json)
# A program carries its own LLVM. The clang-tidy plugin must use that of its host.
target_link_libraries(durable_parsers INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:llvm_support>)
