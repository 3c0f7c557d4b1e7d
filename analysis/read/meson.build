analysis_sources += files(
  'amend.c',
  'consistency.c',
  'decode.c',
  'fallbacks.c',
  'follower.c',
  'inputs.c',
  'parser.c',
  'recording.c',
  'running.c',
  'unfinished.c',
  'version_1.c',
)
