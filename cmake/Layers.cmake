# Each layer's headers are visible only to targets that link it, so an include that points the wrong
# way fails to compile. The folder of links gives every header its layer's name as a prefix.
function(durable_expose_headers target folder)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  get_filename_component(parent ${root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

function(durable_enable_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<BOOL:${DURABLE_WERROR}>:-Werror>)
endfunction()

# A static library of every source file in the current folder.
function(durable_layer target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${target} STATIC ${sources})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  durable_expose_headers(${target} ${folder})
  durable_enable_warnings(${target})
  durable_precompile(${target})
  target_link_libraries(${target} PRIVATE llvm_headers)
  target_compile_definitions(${target} PRIVATE DURABLE_VERSION="${PROJECT_VERSION}")
endfunction()
