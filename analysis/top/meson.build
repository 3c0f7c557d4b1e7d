analysis_sources += files(
  'blocked.c',
  'json.c',
  'recent.c',
  'screen.c',
  'table.c',
  'view.c',
  'watch.c',
)
