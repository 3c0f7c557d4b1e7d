library_sources += files(
  'allowance.c',
  'destination.c',
  'own_calls.c',
  'seccomp.c',
  'seccomp_program.c',
  'settings.c',
)
