library_sources += files(
  'backtrace.c',
  'cfi.c',
  'eh_frame.c',
  'frame.c',
  'guess.c',
  'moved_code.c',
  'moved_frames.c',
  'rules.c',
  'stack_reader.c',
  'walk.c',
)
