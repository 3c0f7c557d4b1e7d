library_sources += files(
  'elf_file.c',
  'libc.c',
  'loaded_symbols.c',
  'managed_runtime.c',
  'module.c',
  'namespace.c',
  'object_table.c',
  'private_library.c',
  'second_libpthread.c',
  'vdso.c',
  'weak_references.c',
)
interposing_sources += files('libc_imports.c')
