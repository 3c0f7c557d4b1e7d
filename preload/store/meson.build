library_sources += files(
  'activity.c',
  'death_mark.c',
  'delivery.c',
  'modules_seen.c',
  'sampled_symbols.c',
  'series.c',
  'stack_tree.c',
  'store.c',
  'views.c',
)
