add_subdirectory(output)
add_subdirectory(cli)
