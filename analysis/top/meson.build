analysis_sources += files(
  'json.c',
  'live_run.c',
  'recent.c',
  'screen.c',
  'table.c',
  'view.c',
  'watch.c',
)
