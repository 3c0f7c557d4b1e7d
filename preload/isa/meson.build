library_sources += files('near_memory.c', 'patch.c')

has_decoder = false
if cpu == 'x86_64'
  subdir(cpu)
endif
no_decoder_sources = files('none.c')
if not has_decoder
  decoder_sources = no_decoder_sources
endif
