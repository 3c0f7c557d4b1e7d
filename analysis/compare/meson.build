analysis_sources += files(
  'answer.c',
  'causes.c',
  'code_pairing.c',
  'comparison.c',
  'html.c',
  'json.c',
  'noise.c',
  'pair.c',
  'pairing.c',
  'table.c',
)
