analysis_sources += files(
  'json.c',
  'recent.c',
  'screen.c',
  'table.c',
  'view.c',
  'watch.c',
)
