analysis_sources += files(
  'code_row.c',
  'finding.c',
  'groups.c',
  'measures.c',
  'report.c',
  'roofs.c',
  'tracks.c',
  'waits.c',
)
