library_sources += files(
  'call_split.c',
  'cost.c',
  'errors.c',
  'groups.c',
  'schedule.c',
  'strata.c',
  'strides.c',
  'switching.c',
)
