project('tacho', 'c',
  version: '0.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', language: 'c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wundef', '-Wvla',
    '-Wwrite-strings', '-Wpointer-arith', '-Wimplicit-fallthrough'),
  language: 'c')

# PAPI is loaded by name at run time, so a site's own must stay on the search path.
papi_libdir = dependency('papi').get_variable('libdir', default_value: '/usr/lib')
if not (meson.is_cross_build() or papi_libdir.startswith('/usr/lib'))
  add_project_link_arguments('-Wl,-rpath,' + papi_libdir, language: 'c')
endif

subdir('preload')
subdir('analysis')

tacho = executable('tacho', cli_sources, c_args: cli_args, dependencies: analysis, install: true)

install_data('scripts/completion.bash', rename: 'tacho',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')

subdir('docs')
subdir('scripts/batch')

if get_option('tests')
  add_languages('cpp', native: false)
  subdir('tests')
endif
