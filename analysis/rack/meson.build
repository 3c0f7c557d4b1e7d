analysis_sources += files(
  'html.c',
  'json.c',
  'rack.c',
  'saved_checks.c',
  'table.c',
  'verdicts.c',
)
