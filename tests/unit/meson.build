synthetic = declare_dependency(
  link_with: static_library('synthetic', 'synthetic.c', 'relayout.c', dependencies: analysis),
  include_directories: include_directories('.'),
  dependencies: analysis)

cmocka = dependency('cmocka',
  not_found_message: 'The tests need cmocka; install it, or configure with -Dtests=false')
unit = static_library('unit', 'unit.c', dependencies: [synthetic, cmocka])

# NAME_test.c, and what it needs besides the command's code.
unit_tests = {
  'advice': {},
  'blas_routines': {},
  'blas_sharing': {},
  'capacity': {},
  'caveats': {},
  'checkup': {},
  'code_bounds': {},
  'comparison': {},
  'conservation': {},
  'coverage': {},
  'damage': {},
  'environment': {},
  'families': {'sources': files('../../preload/counters/families.c')},
  'few_cpus': {},
  'figures': {},
  'finding_codes': {},
  'folding': {},
  'format_growth': {},
  'imbalance': {},
  'launches': {},
  'mappings': {},
  'names': {},
  'noise': {},
  'phases': {},
  'quota': {'sources': files('../../preload/runtime/quota.c')},
  'recent': {},
  'relay': {},
  'roofline': {},
  'sensors': {},
  'series': {'sources': files('../../preload/store/series.c', '../../preload/store/store.c',
                              '../../preload/store/views.c')},
  'site': {},
  'text': {},
  'tracks': {},
  'verdicts': {},
}

if has_decoder
  unit_tests += {
    'arithmetic': {'sources': files('../../preload/arch/x86_64/active_lanes.c'), 'dependencies': zydis},
    'code_query': {},
    'counter_gaps': {},
    'counted_code': {
      'sources': [counted_code_sources, patching_sources, files('random_function.c',
        '../../preload/arch/signal_relay.c', '../../preload/arch/x86_64/cpu.c',
        '../../preload/arch/x86_64/probe.c', '../../preload/base/block_counters.c',
        '../../preload/base/scratch.c')],
      'dependencies': [dependency('threads'), zydis.partial_dependency(compile_args: true),
        declare_dependency(link_args: '-Wl,--wrap=hazards_in'),
        declare_dependency(link_with: shared_library('code_slots', 'code_slots.S'))],
    },
    'frames': {'sources': [patching_sources, files('../../preload/runtime/frames.c',
      '../../preload/arch/x86_64/branches.c', '../../preload/arch/x86_64/cpu.c',
      '../../preload/arch/x86_64/detour_install.c', '../../preload/arch/x86_64/probe.c',
      '../../preload/arch/x86_64/return_stubs.c', '../../preload/arch/x86_64/stubs.S')]},
    'hazards': {'sources': files('../../preload/arch/x86_64/hazards.c'), 'dependencies': zydis},
    'relocation': {
      'sources': [patching_sources, files('library_entries.c', '../../preload/arch/x86_64/detour_install.c')],
      'dependencies': zydis,
    },
  }
endif

foreach name, needs : unit_tests
  test(name,
    executable(name + '_test', name + '_test.c', needs.get('sources', []),
      c_args: '-DSOURCE_DIRECTORY="@0@"'.format(meson.project_source_root()),
      link_with: unit,
      dependencies: [synthetic, cmocka, needs.get('dependencies', [])]),
    suite: 'unit',
    timeout: 300)
endforeach
