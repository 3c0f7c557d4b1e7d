library_sources += files('cpython.c', 'frames.c', 'layouts.c', 'line_table.c', 'numba.c',
  'places.c', 'reader.c', 'weave.c')
