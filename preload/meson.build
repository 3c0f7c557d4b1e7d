# libtacho.so links only the C library. It loads the others when it needs them, by the names that
# a program linked against them would ask for.
papi = dependency('papi')
libelf = dependency('libelf')
cc.has_header('perfmon/pfmlib.h', dependencies: papi, required: true)
papi_version = papi.version().split('.')

preload_includes = include_directories('.')
preload_args = [
  '-DPAPI_SONAME="libpapi.so.@0@.@1@"'.format(papi_version[0], papi_version[1]),
  '-ftls-model=initial-exec',
  '-U_FORTIFY_SOURCE',
]
preload_headers = [papi.partial_dependency(compile_args: true, includes: true),
                   libelf.partial_dependency(compile_args: true, includes: true)]
built_with = 'PAPI @0@, libelf @1@'.format(papi.version(), libelf.version())

cpu = host_machine.cpu_family()
if cpu == 'x86_64'
  zydis = cc.find_library('Zydis', has_headers: ['Zydis/Zydis.h'])
  zydis_version = cc.compute_int('ZYDIS_VERSION >> 32', prefix: '#include <Zydis/Zydis.h>',
                                 low: 0, high: 0x7fffffff)
  assert(zydis_version / 0x10000 == 4, 'tacho needs Zydis 4')
  built_with += ', Zydis 4.@0@'.format(zydis_version % 0x10000)
  preload_args += [
    '-DZYDIS_SONAME="libZydis.so.4.@0@"'.format(zydis_version % 0x10000),
    # Hooks save no vector register, and a program may have floating-point traps on.
    '-mgeneral-regs-only',
    '-fcf-protection=none',
  ]
  arch_shared = files(
    'arch/x86_64/arithmetic.c',
    'arch/x86_64/caller_use.c',
    'arch/x86_64/detour_plan.c',
    'arch/x86_64/instruction.c',
  )
  arch_queries = files('arch/x86_64/code_queries.c')
  arch_sources = files(
    'arch/x86_64/code_counter.c',
    'arch/x86_64/counted_copy.c',
    'arch/x86_64/cpu.c',
    'arch/x86_64/detour_install.c',
    'arch/x86_64/flow_graph.c',
    'arch/x86_64/isolated.S',
    'arch/x86_64/live_patch.c',
    'arch/x86_64/probe.c',
    'arch/x86_64/return_stubs.c',
    'arch/x86_64/signal_return.S',
    'arch/x86_64/stubs.S',
  )
elif cpu == 'aarch64'
  arch_shared = files('arch/aarch64/detour.c')
  arch_queries = files('arch/aarch64/code_queries.c')
  arch_sources = files(
    'arch/aarch64/code_counter.c',
    'arch/aarch64/cpu.c',
    'arch/aarch64/isolated.S',
    'arch/aarch64/probe.c',
    'arch/aarch64/signal_return.S',
  )
else
  error('tacho runs on x86-64 and aarch64')
endif

# What the command uses too, through the headers in abi/.
shared_sources = arch_shared + files(
  'abi/directory.c',
  'abi/environment.c',
  'abi/launch.c',
  'counters/descriptors.c',
  'counters/papi_calls.c',
  'counters/papi_library.c',
  'counters/papi_storage.c',
  'counters/pmu.c',
  'hook/blas_routines.c',
  'hook/refusals.c',
  'hook/symbols.c',
  'base/go_runtime.c',
  'base/lock.c',
  'base/memory.c',
  'base/module.c',
  'base/redirect.c',
  'base/startup.c',
  'base/text.c',
  'base/toolbox.c',
)

queries = static_library('queries',
  shared_sources, arch_queries, 'counters/event_queries.c', 'hook/symbol_queries.c',
  c_args: preload_args,
  dependencies: preload_headers)

preload_sources = shared_sources + arch_sources + files(
  'counters/event_set.c',
  'counters/families.c',
  'counters/selection.c',
  'counters/set_pool.c',
  'entry/closes.c',
  'entry/exits.c',
  'entry/forks.c',
  'entry/next.c',
  'entry/notifications.c',
  'entry/signal_stacks.c',
  'entry/start.c',
  'entry/system_calls.c',
  'entry/threads.c',
  'hook/blas_call.c',
  'hook/blas_scent.c',
  'hook/candidates.c',
  'hook/dispatch.c',
  'hook/installer.c',
  'hook/patterns.c',
  'hook/registry.c',
  'runtime/activity.c',
  'runtime/calls.c',
  'runtime/credit.c',
  'runtime/destination.c',
  'runtime/meter.c',
  'runtime/modules_seen.c',
  'runtime/process.c',
  'runtime/quota.c',
  'runtime/region_names.c',
  'runtime/sample_signal.c',
  'runtime/sample_stack.c',
  'runtime/sampler.c',
  'runtime/scheduling.c',
  'runtime/settings.c',
  'runtime/thread.c',
  'runtime/thread_name.c',
  'runtime/thread_state.c',
  'runtime/timer.c',
  'store/delivery.c',
  'store/series.c',
  'store/store.c',
  'base/unwind_table.c',
  'base/vdso.c',
)

# Outside link-time optimisation, which would drop these before it emits the calls to them.
block_copy = static_library('block_copy', 'base/block_copy.c',
  c_args: preload_args, gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=2', 'b_sanitize=none', 'b_lto=false'])

# A hooked call passes through several layers, and is a quarter faster inlined across them.
whole_program = cc.get_id() == 'gcc' ? ['-flto=auto'] : []

exports = files('entry/exports.map')
libtacho = shared_library('tacho', preload_sources,
  c_args: preload_args + whole_program,
  link_whole: block_copy,
  dependencies: preload_headers,
  gnu_symbol_visibility: 'hidden',
  # Bound at load: the lazy binder needs a deep stack and must not run in a hook.
  link_args: whole_program + ['-Wl,-z,now', '-Wl,--version-script=' + meson.current_source_dir() / 'entry/exports.map'],
  link_depends: exports,
  # Tail calls and shallow frames are relied on, so this is optimised and never instrumented.
  override_options: ['optimization=2', 'b_sanitize=none', 'b_lto=false'],
  install: true)
