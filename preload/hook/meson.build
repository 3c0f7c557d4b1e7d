library_sources += files(
  'candidates.c',
  'debug_files.c',
  'dispatch.c',
  'installer.c',
  'registry.c',
  'symbol_source.c',
)
interposing_sources += files('demangler_imports.c')
query_sources += files('symbol_queries.c')
