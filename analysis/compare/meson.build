analysis_sources += files(
  'answer.c',
  'causes.c',
  'comparison.c',
  'html.c',
  'json.c',
  'noise.c',
  'pair.c',
  'pairing.c',
  'table.c',
)
