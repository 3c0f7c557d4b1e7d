library_sources += files('frames.c', 'interpreter.c', 'layouts.c', 'line_table.c', 'numba.c',
  'places.c', 'reader.c', 'weave.c')
