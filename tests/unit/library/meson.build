unit_tests = {
  'blas_routines': {},
  'environment': {},
  'families': {'sources': files('../../../preload/counters/families.c')},
  'mappings': {},
  'quota': {'sources': files('../../../preload/runtime/quota.c')},
  'series': {'sources': files('../../../preload/store/series.c', '../../../preload/store/store.c',
                              '../../../preload/store/views.c')},
}

if has_decoder
  unit_tests += {
    'arithmetic': {'sources': files('../../../preload/arch/x86_64/active_lanes.c'), 'dependencies': zydis},
    'code_query': {},
    'counted_code': {
      'sources': [counted_code_sources, patching_sources, files('random_function.c',
        '../../../preload/arch/signal_relay.c', '../../../preload/arch/x86_64/cpu.c',
        '../../../preload/arch/x86_64/probe.c', '../../../preload/base/block_counters.c',
        '../../../preload/base/scratch.c')],
      'dependencies': [dependency('threads'), zydis.partial_dependency(compile_args: true),
        declare_dependency(link_args: '-Wl,--wrap=hazards_in'),
        declare_dependency(link_with: shared_library('code_slots', 'code_slots.S'))],
    },
    'frames': {'sources': [patching_sources, files('../../../preload/runtime/frames.c',
      '../../../preload/arch/x86_64/branches.c', '../../../preload/arch/x86_64/cpu.c',
      '../../../preload/arch/x86_64/detour_install.c', '../../../preload/arch/x86_64/probe.c',
      '../../../preload/arch/x86_64/return_stubs.c', '../../../preload/arch/x86_64/stubs.S')]},
    'hazards': {'sources': files('../../../preload/arch/x86_64/hazards.c'), 'dependencies': zydis},
    'relocation': {
      'sources': [patching_sources, files('library_entries.c', '../../../preload/arch/x86_64/detour_install.c')],
      'dependencies': zydis,
    },
  }
endif
