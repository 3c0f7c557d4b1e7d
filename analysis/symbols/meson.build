analysis_dependencies += dependency('libdw')
analysis_sources += files(
  'code_origin.c',
  'compiler.c',
  'debug_info.c',
  'display_name.c',
  'function_finder.c',
  'function_table.c',
  'known_functions.c',
  'machine_code.c',
  'name_search.c',
  'object_file.c',
  'python_names.c',
  'saved_names.c',
  'saved_places.c',
)
