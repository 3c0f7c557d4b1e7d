library_sources += files(
  'access.c',
  'descriptors.c',
  'event_set.c',
  'families.c',
  'group.c',
  'papi_calls.c',
  'papi_guard.c',
  'papi_library.c',
  'papi_storage.c',
  'selection.c',
  'set_pool.c',
  'trading.c',
)
query_sources += files('event_queries.c')
