add_test_setup('isolated', exe_wrapper: find_program('lib/isolate'), is_default: true)

subdir('support')
subdir('hosts')
subdir('workloads')
subdir('unit')
subdir('tools')
subdir('fuzz')
subdir('browser')
