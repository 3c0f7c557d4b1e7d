analysis_sources += files(
  'cpus.c',
  'files.c',
  'list.c',
  'numbers.c',
  'pair_map.c',
  'relay.c',
  'strings.c',
  'text_pool.c',
)
