library_sources += files(
  'cost.c',
  'errors.c',
  'groups.c',
  'schedule.c',
  'strata.c',
  'strides.c',
  'switching.c',
)
