library_sources += files(
  'keyed_storage.c',
  'library_roles.c',
  'meter.c',
  'parallel_runtimes.c',
  'quiescence.c',
  'sample_signal.c',
  'sampler.c',
  'scheduling.c',
  'signal_stack.c',
  'thread_name.c',
  'thread_state.c',
  'timer.c',
)
