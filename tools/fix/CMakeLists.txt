durable_layer(durable_fix)
target_link_libraries(durable_fix PUBLIC durable_rules)

# Static, like LLVM itself. Each library needs the one before it.
durable_ask_llvm(llvm_library_dir --libdir)
set(needed llvm_support)
set(libraries clangBasic clangLex clangRewrite clangToolingCore)
# In LLVM 14 this is still part of the support library.
if(EXISTS ${llvm_library_dir}/libLLVMTargetParser.a)
  list(PREPEND libraries LLVMTargetParser)
endif()
foreach(library ${libraries})
  find_library(${library}_FILE lib${library}.a PATHS ${llvm_library_dir} NO_DEFAULT_PATH REQUIRED)
  add_library(${library} STATIC IMPORTED)
  set_target_properties(${library} PROPERTIES IMPORTED_LOCATION ${${library}_FILE})
  target_link_libraries(${library} INTERFACE ${needed})
  set(needed ${library})
endforeach()
target_link_libraries(durable_fix PRIVATE clangToolingCore)
# `Replacements` brings Clang's lexer and every target's description with it, and uses none of that.
target_link_options(durable_fix INTERFACE $<IF:$<PLATFORM_ID:Darwin>,LINKER:-dead_strip,LINKER:--gc-sections>)
