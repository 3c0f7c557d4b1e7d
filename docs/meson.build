scdoc = find_program('scdoc', native: true, required: get_option('manual'))
if scdoc.found()
  custom_target('manual', input: 'tacho.1.scd', output: 'tacho.1',
    command: scdoc, feed: true, capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1')
endif
