library_sources += files(
  'debug.c',
  'debugger.c',
  'global_lock.c',
  'lock.c',
  'mappings.c',
  'memory.c',
  'memory_changes.c',
  'own_memory.c',
  'scratch.c',
  'startup.c',
  'syscall.c',
  'text.c',
)
