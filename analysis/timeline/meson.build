analysis_sources += files(
  'accounts.c',
  'blas_sharing.c',
  'coverage.c',
  'duty.c',
  'history.c',
  'readings.c',
  'tally.c',
  'unfinished_calls.c',
  'window.c',
)
