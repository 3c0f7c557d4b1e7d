analysis_sources += files(
  'accounts.c',
  'blas_sharing.c',
  'coverage.c',
  'duty.c',
  'history.c',
  'kernel_work.c',
  'off_cpu.c',
  'readings.c',
  'sleeps.c',
  'tally.c',
  'unfinished_calls.c',
  'window.c',
)
