# libtacho.so links only the C library. It loads the others when it needs them, by the names that
# a program linked against them would ask for.
papi = dependency('papi', include_type: 'system')
cc.has_header('perfmon/pfmlib.h', dependencies: papi, required: true)
papi_version = papi.version().split('.')

preload_includes = include_directories('.')
preload_args = [
  '-DPAPI_SONAME="libpapi.so.@0@.@1@"'.format(papi_version[0], papi_version[1]),
  '-ftls-model=initial-exec',
  '-U_FORTIFY_SOURCE',
  # Its canary lies at the thread pointer, and a signal may find any there.
  '-fno-stack-protector',
]
preload_headers = [papi.partial_dependency(compile_args: true, includes: true)]
libelf = dependency('libelf')
built_with = 'PAPI @0@, libelf @1@'.format(papi.version(), libelf.version())

cpu = host_machine.cpu_family()
has_decoder = false
if cpu == 'x86_64'
  # Hooks save no vector register, and a program may have floating-point traps on.
  preload_args += ['-mgeneral-regs-only', '-fcf-protection=return']
  # Not IBT: hooks overwrite endbr64, and the stubs have none.
  shadow_stack_mark = '-Wl,-z,shstk'
  cpu_sources = files(
    'arch/x86_64/branches.c',
    'arch/x86_64/cpu.c',
    'arch/x86_64/isolated.S',
    'arch/x86_64/probe.c',
    'arch/x86_64/signals.S',
  )
  subdir('arch/x86_64')
elif cpu == 'aarch64'
  # Not BTI, which the assembly lacks, and which one library does not turn off for the others.
  shadow_stack_mark = '-Wl,-z,gcs=always,-z,gcs-report=none'
  cpu_sources = files(
    'arch/aarch64/branches.c',
    'arch/aarch64/cpu.c',
    'arch/aarch64/isolated.S',
    'arch/aarch64/probe.c',
    'arch/aarch64/signals.S',
  )
else
  error('tacho runs on x86-64 and aarch64')
endif

# Hooks, counted code and the kinds of code; or what refuses them.
no_decoder_shared = files('arch/no_decoder/code_queries.c', 'arch/no_decoder/detour.c')
no_decoder_sources = files('arch/no_decoder/code_counter.c', 'arch/no_decoder/patch.c')
if has_decoder
  decoder_shared = files(
    'arch/x86_64/arithmetic.c',
    'arch/x86_64/caller_use.c',
    'arch/x86_64/code_queries.c',
    'arch/x86_64/detour_plan.c',
    'arch/x86_64/instruction.c',
    'arch/x86_64/private_library.c',
    'arch/x86_64/ways_in.c',
  )
  patching_sources = files('arch/x86_64/live_patch.c', 'arch/x86_64/near_memory.c')
  counted_code_sources = files(
    'arch/x86_64/active_lanes.c',
    'arch/x86_64/clearance.c',
    'arch/x86_64/code_areas.c',
    'arch/x86_64/code_copy.c',
    'arch/x86_64/code_counter.c',
    'arch/x86_64/counted_copy.c',
    'arch/x86_64/counter_plan.c',
    'arch/x86_64/effects.c',
    'arch/x86_64/flow_graph.c',
    'arch/x86_64/free_registers.c',
    'arch/x86_64/hazards.c',
    'arch/x86_64/jump_tables.c',
    'arch/x86_64/landing.c',
    'arch/x86_64/springboard.c',
  )
  decoder_sources = patching_sources + counted_code_sources + files(
    'arch/x86_64/detour_install.c',
    'arch/x86_64/return_stubs.c',
    'arch/x86_64/stubs.S',
  )
else
  decoder_shared = no_decoder_shared
  decoder_sources = no_decoder_sources
endif

# Each folder adds its sources. The command uses the shared ones too, through the headers in shared/.
shared_sources = []
library_sources = cpu_sources + files('arch/signal_relay.c', 'arch/unwind_entry.c')
foreach folder : ['shared', 'base', 'store', 'counters', 'runtime', 'hook', 'entry']
  subdir(folder)
endforeach

# Without this mark the loader turns off the program's shadow stack. The linker sets it, because the
# assembly and some systems' start files have none. base/shadow_stack.h says what it promises.
library_link_args += cc.get_supported_link_arguments(shadow_stack_mark)

queries = static_library('queries',
  shared_sources, decoder_shared, 'runtime/event_queries.c', 'hook/symbol_queries.c',
  c_args: preload_args + ['-DIN_EXECUTABLE'],
  dependencies: preload_headers)

# Outside link-time optimisation, which would drop these before it emits the calls to them.
block_copy = static_library('block_copy', 'base/block_copy.c',
  c_args: preload_args, gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=2', 'b_sanitize=none', 'b_lto=false'])

# A hooked call passes through several layers, and is a quarter faster inlined across them.
whole_program = cc.get_id() == 'gcc' ? cc.first_supported_argument('-flto=auto', '-flto') : []

libtacho = shared_library('tacho',
  shared_sources, library_sources, decoder_shared, decoder_sources,
  c_args: preload_args + whole_program,
  link_whole: block_copy,
  dependencies: preload_headers,
  gnu_symbol_visibility: 'hidden',
  link_args: whole_program + library_link_args + library_run_path,
  link_depends: exports,
  # Tail calls and shallow frames are relied on, so this is optimised and never instrumented.
  override_options: ['optimization=2', 'b_sanitize=none', 'b_lto=false'],
  install: true)
