analysis_includes = [include_directories('.'), preload_includes]
analysis_dependencies = [
  libelf,
  dependency('jansson', version: '>= 2.13'),
  dependency('smartcols'),
  cc.find_library('m'),
]

report_sources = files(
  'metrics/blas_sharing.c',
  'metrics/build.c',
  'metrics/caveats.c',
  'metrics/clock_verdicts.c',
  'metrics/efficiency.c',
  'metrics/findings.c',
  'metrics/flops_caveats.c',
  'metrics/groups.c',
  'metrics/history.c',
  'metrics/hot_functions.c',
  'metrics/notes.c',
  'metrics/phase_edges.c',
  'metrics/phases.c',
  'metrics/process_rows.c',
  'metrics/ranks.c',
  'metrics/readings.c',
  'metrics/region_rows.c',
  'metrics/regions.c',
  'metrics/report.c',
  'metrics/survey.c',
  'metrics/tally.c',
  'metrics/time_verdicts.c',
  'metrics/window.c',
  'read/consistency.c',
  'read/function_table.c',
  'read/inputs.c',
  'read/parser.c',
  'read/recording.c',
  'util/files.c',
  'util/list.c',
  'util/numbers.c',
  'util/strings.c',
)

check_sources = files(
  'metrics/abilities.c',
  'metrics/checkup.c',
  'metrics/checkup_build.c',
  'metrics/health.c',
  'read/node.c',
  'render/checkup_json.c',
  'render/checkup_table.c',
)

compare_sources = files(
  'metrics/comparison.c',
  'metrics/pair.c',
  'metrics/pairing.c',
  'render/comparison_json.c',
  'render/comparison_table.c',
)

subdir('render')

# All but the command line, for the tests to link too.
analysis = declare_dependency(
  link_with: [
    static_library('analysis', report_sources, check_sources, compare_sources, render_sources,
      include_directories: analysis_includes,
      dependencies: analysis_dependencies),
    queries,
  ],
  include_directories: analysis_includes,
  dependencies: analysis_dependencies)

subdir('cli')
