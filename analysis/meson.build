analysis_includes = [include_directories('.'), preload_includes]
analysis_dependencies = [
  libelf,
  dependency('jansson', version: '>= 2.13'),
  dependency('smartcols'),
  cc.find_library('m'),
  # These two are part of the C library from glibc 2.34 on.
  cc.find_library('dl'),
  dependency('threads'),
]

version_argument = '-DTACHO_VERSION="@0@"'.format(meson.project_version())

analysis_sources = []
foreach folder : ['util', 'read', 'symbols', 'timeline', 'model', 'findings', 'report', 'render',
                  'check', 'compare', 'rack', 'site', 'top']
  subdir(folder)
endforeach

# All but the command line, for the tests to link too.
analysis = declare_dependency(
  link_with: [
    static_library('analysis', analysis_sources,
      c_args: version_argument,
      include_directories: analysis_includes,
      dependencies: analysis_dependencies),
    queries,
  ],
  include_directories: analysis_includes,
  dependencies: analysis_dependencies)

subdir('cli')
