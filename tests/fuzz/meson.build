# Every build compiles the target, so that it cannot rot. scripts/fuzz links and runs it.
fuzz_target = static_library('report_fuzzer', 'report_fuzzer.c', dependencies: analysis)

if cc.get_id() == 'clang'
  executable('report-fuzzer',
    link_whole: fuzz_target,
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=object_file_open,--wrap=query_symbols'],
    dependencies: analysis,
    build_by_default: false)
endif

executable('write-seeds', 'write_seeds.c', dependencies: synthetic)
