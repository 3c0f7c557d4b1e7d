library_sources += files(
  'keyed_storage.c',
  'process.c',
  'quiescence.c',
  'restrictions.c',
  'thread.c',
  'turn_taking.c',
)
