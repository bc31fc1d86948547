find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)

# toml++ reads TOML 1.1 only when it is compiled here; Debian's shared library ignores the switch.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
add_library(toml_headers INTERFACE)
target_include_directories(toml_headers SYSTEM INTERFACE ${TOMLPLUSPLUS_INCLUDE_DIR})
target_compile_definitions(toml_headers INTERFACE TOML_ENABLE_UNRELEASED_FEATURES=1 TOML_EXCEPTIONS=0
                                                  TOML_ENABLE_FORMATTERS=0)

find_path(SQLITE_INCLUDE_DIR sqlite3.h REQUIRED HINTS ${durable_sqlite_hints} PATH_SUFFIXES include)
find_library(SQLITE_ARCHIVE NAMES libsqlite3.a sqlite3 REQUIRED HINTS ${durable_sqlite_hints} PATH_SUFFIXES lib)
find_library(SQLITE_LIBRARY NAMES sqlite3 REQUIRED HINTS ${durable_sqlite_hints} PATH_SUFFIXES lib)
add_library(sqlite_headers INTERFACE)
target_include_directories(sqlite_headers SYSTEM INTERFACE ${SQLITE_INCLUDE_DIR})

find_program(LLVM_CONFIG REQUIRED NAMES llvm-config llvm-config-14 llvm-config-15 llvm-config-16
                                        llvm-config-17 llvm-config-18 llvm-config-19 HINTS ${durable_llvm_hints})
function(durable_ask_llvm variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()
durable_ask_llvm(LLVM_INCLUDE_DIR --includedir)
durable_ask_llvm(LLVM_SUPPORT_LIBRARIES --link-static --libfiles support)
durable_ask_llvm(llvm_version --version)
if(llvm_version VERSION_LESS 19)
  find_library(TERMINFO_LIBRARY NAMES libtinfo.a tinfo curses REQUIRED)
endif()

add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})
# They include <ciso646>, on which GCC 15 has a #warning.
target_compile_options(llvm_headers INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-cpp>)
# Older headers of LLVM count on others to include this, which those of GCC 13 and later do not.
if(llvm_version VERSION_LESS 19.1)
  target_compile_options(llvm_headers INTERFACE
    "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,13>>:SHELL:-include cstdint>")
endif()

# Static: the shared library adds 36 ms to every start.
# Imported, so that CMake puts it after everything that needs it.
list(POP_FRONT LLVM_SUPPORT_LIBRARIES llvm_support_file)
add_library(llvm_support STATIC IMPORTED)
set_target_properties(llvm_support PROPERTIES IMPORTED_LOCATION ${llvm_support_file})
target_link_libraries(llvm_support INTERFACE llvm_headers ${LLVM_SUPPORT_LIBRARIES} ${TERMINFO_LIBRARY}
                                             Threads::Threads ${CMAKE_DL_LIBS})
