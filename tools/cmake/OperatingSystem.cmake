# What the build does differently on macOS. The source's share is in parsers/operating_system.h.
if(APPLE)
  # Homebrew keeps LLVM off the PATH. The formula is the one in tools/homebrew.txt.
  set(durable_llvm_hints $ENV{HOMEBREW_PREFIX} /opt/homebrew /usr/local)
  list(TRANSFORM durable_llvm_hints APPEND /opt/llvm@19/bin)
  # So is its SQLite, which unlike Apple's can be linked in.
  set(durable_sqlite_hints $ENV{HOMEBREW_PREFIX} /opt/homebrew /usr/local)
  list(TRANSFORM durable_sqlite_hints APPEND /opt/sqlite)
  set(durable_drop_unused_code LINKER:-dead_strip)
  set(durable_use_symbols_of_host LINKER:-undefined,dynamic_lookup)
  set(durable_c_extensions _DARWIN_C_SOURCE)
else()
  set(durable_drop_unused_code LINKER:--gc-sections)
  set(durable_c_extensions _DEFAULT_SOURCE)
endif()
