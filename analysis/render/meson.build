render_sources = files(
  'csv.c',
  'formats.c',
  'json.c',
  'span_tables.c',
  'summary.c',
  'table.c',
  'terminal.c',
  'thread_table.c',
)
