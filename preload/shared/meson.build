library_sources += files(
  'choices.c',
  'closing.c',
  'directory.c',
  'environment.c',
  'launch.c',
  'name_pattern.c',
  'source_name.c',
  'written_name.c',
)

# For its demangler, which needs no allocator.
preload_headers += cc.find_library('iberty')
