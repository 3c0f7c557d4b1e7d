interposing_sources += files(
  'closes.c',
  'exits.c',
  'forks.c',
  'memory_locks.c',
  'next.c',
  'notifications.c',
  'protections.c',
  'remote_daemons.c',
  'retirement.c',
  'sandboxes.c',
  'signal_handlers.c',
  'start.c',
  'system_calls.c',
  'threads.c',
  'unwinders.c',
)

exports = files('exports.map')
library_link_args = [
  # Bound at load: the lazy binder needs a deep stack and must not run in a hook.
  '-Wl,-z,now',
  '-Wl,--exclude-libs=libiberty.a',
  '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
]
