# Bottom to top: each folder may include only those before it.
set(below durable_parsers)
foreach(folder platform files trace facts project report fixes run)
  durable_layer(${folder} ${below})
  set(below durable_${folder})
endforeach()
foreach(folder project report fixes run)
  durable_optimize_lightly(durable_${folder})
endforeach()
