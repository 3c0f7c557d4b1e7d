# Hosts rely on real library calls, tail calls and known stack use, whatever the build type.
host_options = ['optimization=2', 'b_sanitize=none']
host_arguments = ['-fno-builtin', '-U_FORTIFY_SOURCE']

host_support_sources = ['coroutine.c', 'host.c', 'scenario.c']
if host_machine.cpu_family() == 'x86_64'
  host_support_sources += ['own_code.c', 'own_code_scenario.c', 'patch_in_flight.c']
endif

host_support = declare_dependency(
  compile_args: host_arguments,
  include_directories: include_directories('.'),
  dependencies: dependency('threads'),
  link_with: static_library('host_support', host_support_sources,
    c_args: host_arguments,
    override_options: host_options))

host_plugins = [
  shared_module('host_plugin', 'plugin.c', override_options: host_options),
  shared_module('host_threaded_plugin', 'threaded_plugin.c',
    dependencies: [host_support, cc.find_library('rt')],
    override_options: host_options),
]
if host_machine.cpu_family() == 'x86_64'
  host_plugins += shared_module('dnnl_host_plugin', 'code_plugin.c',
    override_options: host_options)
endif
