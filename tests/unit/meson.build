synthetic = declare_dependency(
  link_with: static_library('synthetic', 'synthetic.c', dependencies: analysis),
  include_directories: include_directories('.'),
  dependencies: analysis)

cmocka = dependency('cmocka', required: false, disabler: true)
unit = static_library('unit', 'unit.c', dependencies: [synthetic, cmocka])

# NAME_test.c, and what it needs besides the command's code.
unit_tests = {
  'blas_routines': {},
  'blas_sharing': {},
  'caveats': {},
  'checkup': {},
  'comparison': {},
  'conservation': {},
  'damage': {},
  'environment': {},
  'folding': {},
  'series': {'sources': files('../../preload/store/series.c', '../../preload/store/store.c')},
  'text': {},
  'verdicts': {},
}

if cpu == 'x86_64'
  unit_tests += {
    'code_query': {},
    'relocation': {
      'sources': files('library_entries.c', '../../preload/arch/x86_64/detour_install.c'),
      'dependencies': zydis,
    },
  }
endif

foreach name, needs : unit_tests
  test(name,
    executable(name + '_test', name + '_test.c', needs.get('sources', []),
      link_with: unit,
      dependencies: [synthetic, cmocka, needs.get('dependencies', [])]),
    suite: 'unit',
    timeout: 300)
endforeach
