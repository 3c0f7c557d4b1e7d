library_sources += files(
  'accounting.c',
  'blas_call.c',
  'blas_callers.c',
  'blas_overlap.c',
  'blas_routines.c',
  'calls.c',
  'credit.c',
  'off_cpu.c',
  'patterns.c',
  'region_names.c',
  'tiny_calls.c',
)
