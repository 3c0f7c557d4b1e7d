cli_sources = files(
  'check.c',
  'compare.c',
  'event_check.c',
  'events.c',
  'injection.c',
  'load.c',
  'load_kernels.c',
  'load_profile.c',
  'loading.c',
  'main.c',
  'report.c',
  'run.c',
  'supervisor.c',
  'symbols.c',
  'target.c',
  'usage.c',
  'version.c',
)

# Relative, so that the command finds its library wherever the prefix is moved.
libdir_from_bindir = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to=' + get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'), check: true).stdout().strip()

cli_args = [
  '-DTACHO_VERSION="@0@"'.format(meson.project_version()),
  '-DLIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir),
  '-DBUILT_WITH="@0@"'.format(built_with),
]
