durable_layer(. durable_run)
durable_optimize_lightly(durable_rules)

# `explain` prints the manual's own pages, so they are compiled in.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/rules/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(entries "")
foreach(page ${pages})
  get_filename_component(name ${page} NAME_WE)
  file(READ ${page} text)
  string(APPEND entries "{\"${name}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/pages.inc CONTENT "@entries@" @ONLY)
target_include_directories(durable_rules PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
