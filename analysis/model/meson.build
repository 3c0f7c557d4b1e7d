analysis_sources += files(
  'code_row.c',
  'figures.c',
  'finding.c',
  'groups.c',
  'live_view.c',
  'measures.c',
  'report.c',
  'roofs.c',
  'tracks.c',
  'waits.c',
)
