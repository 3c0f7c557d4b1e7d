render_sources = files(
  'csv.c',
  'event_table.c',
  'finding_lines.c',
  'formats.c',
  'grid.c',
  'html.c',
  'json.c',
  'json_values.c',
  'span_tables.c',
  'summary.c',
  'table.c',
  'terminal.c',
  'thread_table.c',
  'timeline.c',
  'trace.c',
)

# The strings that page.h declares, each with the files that are joined to make it.
page_parts = {
  'page_markup': files('page/page.html'),
  'page_style': files('page/page.css'),
  'page_script': files(
    'page/elements.js',
    'page/figures.js',
    'page/charts.js',
    'page/heat_map.js',
    'page/pointer.js',
    'page/grid.js',
    'page/tables.js',
    'page/main.js',
  ),
}
embed = find_program('embed.sh')
foreach name, sources : page_parts
  render_sources += custom_target(name,
    input: sources,
    output: name + '.c',
    command: [embed, name, '@INPUT@'],
    capture: true)
endforeach
