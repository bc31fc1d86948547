# Bottom to top: each folder may include only those before it.
set(below durable_parsers)
foreach(folder platform files trace facts storage project report fixes run)
  durable_layer(${folder} ${below})
  set(below durable_${folder})
endforeach()
foreach(folder storage project report fixes run)
  durable_optimize_lightly(durable_${folder})
endforeach()
target_link_libraries(durable_storage PRIVATE sqlite_headers)
# A program carries its own SQLite. Debian's archive cannot go into a shared library, such as the plugin.
target_link_libraries(durable_storage INTERFACE
  $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${SQLITE_ARCHIVE},${SQLITE_LIBRARY}>)
