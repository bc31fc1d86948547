durable_layer(. durable_output durable_git)
durable_skip_optimizing(durable_review)
# Only libcurl's headers are used here. `review` loads the library itself, so no other command pays for it.
find_package(CURL REQUIRED)
target_include_directories(durable_review SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
target_link_libraries(durable_review PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
