synthetic = declare_dependency(
  link_with: static_library('synthetic', 'synthetic.c', 'relayout.c', dependencies: analysis),
  include_directories: include_directories('.'),
  dependencies: analysis)

cmocka = dependency('cmocka',
  not_found_message: 'The tests need cmocka; install it, or configure with -Dtests=false')
unit = static_library('unit', 'unit.c', dependencies: [synthetic, cmocka])

# Each folder sets unit_tests: for each NAME_test.c, what it needs besides the command's code.
foreach folder : ['library', 'command']
  subdir(folder)
  foreach name, needs : unit_tests
    test(name,
      executable(name + '_test', folder / name + '_test.c', needs.get('sources', []),
        c_args: '-DSOURCE_DIRECTORY="@0@"'.format(meson.project_source_root()),
        link_with: unit,
        dependencies: [synthetic, cmocka, needs.get('dependencies', [])]),
      suite: folder,
      timeout: 300)
  endforeach
endforeach
