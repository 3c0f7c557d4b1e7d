library_sources += files('lookahead.c')
