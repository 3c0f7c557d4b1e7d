library_sources += files('cfi.c', 'eh_frame.c', 'moved_code.c', 'moved_frames.c', 'walk.c')
