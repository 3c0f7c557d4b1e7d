analysis_sources += files(
  'consistency.c',
  'decode.c',
  'fallbacks.c',
  'follower.c',
  'inputs.c',
  'parser.c',
  'recording.c',
  'running.c',
  'version_1.c',
)
