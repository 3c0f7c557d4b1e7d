analysis_sources += files(
  'advice.c',
  'caveats.c',
  'clock_verdicts.c',
  'code_bounds.c',
  'codes.c',
  'few_cpus.c',
  'flops_caveats.c',
  'imbalance.c',
  'notes.c',
  'symbol_notes.c',
  'thresholds.c',
  'time_verdicts.c',
)
