library_sources += files('stdio_tables.c', 'waits.c')
