analysis_sources += files(
  'accounts.c',
  'blas_sharing.c',
  'brief_threads.c',
  'coverage.c',
  'duty.c',
  'history.c',
  'readings.c',
  'tally.c',
  'thin_sampling.c',
  'unfinished_calls.c',
  'window.c',
)
