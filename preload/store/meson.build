library_sources += files(
  'activity.c',
  'delivery.c',
  'modules_seen.c',
  'sampled_symbols.c',
  'series.c',
  'store.c',
  'views.c',
)
