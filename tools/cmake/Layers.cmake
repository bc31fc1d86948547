# Each layer's headers are visible only to targets that link it, so an include that points the wrong
# way fails to compile. The folder of links gives every header its path in the repository as a prefix.
function(durable_expose_headers target folder)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  get_filename_component(parent ${root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# A target's files are compiled as one unit, since most of the time goes into the headers and templates that
# they share. So a name in an unnamed namespace must be unique in its target.
function(durable_own_code target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${DURABLE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<BOOL:${DURABLE_WERROR}>:-Werror>)
  # GCC takes each file of a unit for a header, in which a class must not use an unnamed namespace.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  # By default GCC spends a twentieth of its time collecting garbage, to save little memory.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=393216>)
endfunction()

# durable_layer(FOLDER [NEEDED...]): the static library durable_NAME, of every source file in the folder.
function(durable_layer relative)
  get_filename_component(absolute ${relative} ABSOLUTE)
  get_filename_component(name ${absolute} NAME)
  set(target durable_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${absolute}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${target} STATIC ${sources})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${absolute})
  durable_expose_headers(${target} ${folder})
  durable_own_code(${target})
  target_link_libraries(${target} PUBLIC ${ARGN} PRIVATE llvm_headers)
  target_compile_definitions(${target} PRIVATE DURABLE_VERSION="${PROJECT_VERSION}")
endfunction()

# For code whose time is nothing beside the analysis, and whose libraries are slow to optimize.
function(durable_skip_optimizing target)
  target_compile_options(${target} PRIVATE -O0)
endfunction()

# For code that runs once for each file, finding or message, where the last of the speed is not worth its build time.
function(durable_optimize_lightly target)
  if(NOT DURABLE_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# durable_objects_of(VARIABLE [LAYER...]): the object files of the analysis, and then of these layers. Of the
# copies of a template, the linker keeps the first, so a program lists these before any unoptimized code.
function(durable_objects_of variable)
  set(layers trace parsers files facts storage project platform report fixes run rules ${ARGN})
  list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:durable_\\0>")
  set(${variable} ${layers} PARENT_SCOPE)
endfunction()
