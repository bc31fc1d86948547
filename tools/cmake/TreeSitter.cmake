# tree-sitter and its grammars ship their C sources on npm. Debian's runtime is too old for them.
set(manifests ${PROJECT_SOURCE_DIR}/parsers/grammars)
set(grammars ${PROJECT_BINARY_DIR}/grammars)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manifests}/package-lock.json)
file(SHA256 ${manifests}/package-lock.json lock_hash)
if(NOT EXISTS ${grammars}/${lock_hash})
  find_program(NPM npm REQUIRED)
  message(STATUS "Fetching tree-sitter and its grammars with npm")
  file(REMOVE_RECURSE ${grammars})
  file(COPY ${manifests}/package.json ${manifests}/package-lock.json DESTINATION ${grammars})
  execute_process(COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund WORKING_DIRECTORY ${grammars}
                  COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH ${grammars}/${lock_hash})
endif()

set(runtime ${grammars}/node_modules/tree-sitter/vendor/tree-sitter/lib)
add_library(tree_sitter STATIC ${runtime}/src/lib.c)
target_include_directories(tree_sitter SYSTEM PUBLIC ${runtime}/include PRIVATE ${runtime}/src)
# Exported functions could be replaced at load time, which would keep them from being inlined.
target_compile_definitions(tree_sitter PRIVATE ${durable_c_extensions} _POSIX_C_SOURCE=200112L
                                               TREE_SITTER_HIDE_SYMBOLS TREE_SITTER_HIDDEN_SYMBOLS)
target_compile_options(tree_sitter PRIVATE $<$<CONFIG:Release>:-O3>)
set_target_properties(tree_sitter PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden
                                             EXPORT_COMPILE_COMMANDS OFF)

# One target each, because every grammar brings its own tree_sitter/parser.h.
foreach(grammar javascript json typescript/typescript typescript/tsx)
  get_filename_component(name ${grammar} NAME)
  set(folder ${grammars}/node_modules/tree-sitter-${grammar}/src)
  file(GLOB sources ${folder}/*.c)
  add_library(grammar_${name} STATIC ${sources})
  target_include_directories(grammar_${name} PRIVATE ${folder})
  set_target_properties(grammar_${name} PROPERTIES C_STANDARD 11 EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(tree_sitter PUBLIC grammar_${name})
endforeach()
