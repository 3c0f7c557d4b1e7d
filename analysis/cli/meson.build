cli_sources = files(
  'commands/amend.c',
  'commands/check.c',
  'commands/compare.c',
  'commands/events.c',
  'commands/report.c',
  'commands/run.c',
  'commands/symbols.c',
  'commands/top.c',
  'commands/version.c',
  'launch/closing_report.c',
  'launch/destination.c',
  'launch/injection.c',
  'launch/linked_libraries.c',
  'launch/look_alike.c',
  'launch/names_check.c',
  'launch/relay.c',
  'launch/repeats.c',
  'launch/settings_check.c',
  'launch/signal_helper.c',
  'launch/job_control.c',
  'launch/supervisor.c',
  'launch/target.c',
  'main.c',
  'merge.c',
  'messages.c',
  'source_request.c',
  'stack_request.c',
  'usage.c',
  'workload/profile.c',
  'workload/program.c',
)

# Relative, so that the command finds its library wherever the prefix is moved.
libdir_from_bindir = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to=' + get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'), check: true).stdout().strip()

cli_args = [
  version_argument,
  '-DLIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir),
  '-DBUILT_WITH="@0@"'.format(built_with),
]
