analysis_sources += files(
  'build.c',
  'columns.c',
  'csv.c',
  'gaps.c',
  'job_files.c',
  'job_row.c',
  'json.c',
  'prometheus.c',
  'site.c',
  'table.c',
)
