analysis_sources += files(
  'activities.c',
  'call_tree.c',
  'code_row.c',
  'elapsed.c',
  'finding.c',
  'groups.c',
  'measures.c',
  'report.c',
  'roofs.c',
  'stacks.c',
  'tracks.c',
  'waits.c',
)
