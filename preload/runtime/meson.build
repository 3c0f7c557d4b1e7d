library_sources += files('process.c', 'restrictions.c', 'thread.c')
