library_sources += files('signal_relay.c')
foreach source : ['branches.c', 'cpu.c', 'isolated.S', 'probe.c', 'signals.S']
  library_sources += files(cpu / source)
endforeach
