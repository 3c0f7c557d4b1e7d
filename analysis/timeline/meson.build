analysis_sources += files(
  'accounts.c',
  'blas_sharing.c',
  'coverage.c',
  'duty.c',
  'history.c',
  'readings.c',
  'short_threads.c',
  'tally.c',
  'thin_sampling.c',
  'unfinished_calls.c',
  'window.c',
)
