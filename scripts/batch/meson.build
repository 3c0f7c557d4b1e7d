install_data('tacho-collect', 'tacho-job',
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x')

batch_dir = get_option('datadir') / 'tacho'
install_data('example.sbatch', install_dir: batch_dir)

# Sites copy these elsewhere, so they hold absolute paths.
batch_paths = {
  'bindir': get_option('prefix') / get_option('bindir'),
  'libdir': get_option('prefix') / get_option('libdir'),
  'mandir': get_option('prefix') / get_option('mandir'),
  'version': meson.project_version(),
}

foreach script : ['slurm-task-prolog', 'slurm-task-epilog']
  configure_file(input: script + '.in', output: script, configuration: batch_paths,
    install_dir: batch_dir,
    install_mode: 'rwxr-xr-x')
endforeach

configure_file(input: 'modulefile.in', output: meson.project_version(), configuration: batch_paths,
  install_dir: get_option('datadir') / 'modulefiles' / 'tacho')
