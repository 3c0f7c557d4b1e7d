timing_programs = []
foreach name : ['footprint', 'stopwatch']
  timing_programs += executable(name, name + '.c',
    dependencies: workload_threads,
    override_options: workload_options)
endforeach
