analysis_sources += files(
  'blocked.c',
  'diagnoses.c',
  'json.c',
  'recent.c',
  'screen.c',
  'table.c',
  'view.c',
  'watch.c',
)
