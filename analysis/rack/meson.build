analysis_sources += files(
  'json.c',
  'rack.c',
  'saved_checks.c',
  'table.c',
)
