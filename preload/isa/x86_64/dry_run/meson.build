decoder_sources += files('machine.c', 'shadow.c', 'steps.c')
