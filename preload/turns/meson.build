library_sources += files(
  'cost.c',
  'errors.c',
  'groups.c',
  'schedule.c',
  'strata.c',
  'switching.c',
)
