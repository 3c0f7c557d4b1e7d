project('tacho', 'c',
  version: '0.2.0',
  meson_version: '>= 0.58',
  default_options: ['c_std=gnu11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', language: 'c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wundef', '-Wvla',
    '-Wwrite-strings', '-Wpointer-arith', '-Wimplicit-fallthrough'),
  language: 'c')

library_run_path = []
command_run_path = []
papi_libdir = dependency('papi').get_variable('libdir', default_value: '/usr/lib')
if get_option('bundled')
  # The command's DT_RPATH comes before a user's LD_LIBRARY_PATH, which may hold older libraries.
  # The library has a DT_RUNPATH, because the libraries that it brings into the program would
  # inherit a DT_RPATH.
  library_run_path = ['-Wl,--enable-new-dtags,-rpath,$ORIGIN/tacho']
  command_run_path = ['-Wl,--disable-new-dtags,-rpath,$ORIGIN/..' / get_option('libdir') / 'tacho']
elif not (meson.is_cross_build() or papi_libdir.startswith('/usr/lib'))
  # PAPI is loaded by name at run time, so a site's own must stay on the search path.
  add_project_link_arguments('-Wl,-rpath,' + papi_libdir, language: 'c')
endif

subdir('preload')
subdir('analysis')

tacho = executable('tacho', cli_sources,
  c_args: cli_args,
  link_args: command_run_path,
  dependencies: analysis,
  install: true)

install_data('scripts/completion.bash', rename: 'tacho',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')

# So that the build directory on PATH has every command.
foreach script : ['tacho-collect', 'tacho-job']
  configure_file(input: 'scripts/batch' / script, output: script, copy: true)
endforeach

subdir('docs')
subdir('scripts/batch')

if get_option('tests')
  add_languages('cpp', native: false)
  subdir('tests')
  subdir('tests/install')
  subdir('bench')
endif
