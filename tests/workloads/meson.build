workload_libm = cc.find_library('m')
workload_threads = dependency('threads')
# Timings and operation counts must not depend on the build type.
workload_options = ['optimization=2', 'b_sanitize=none']

# Target name: source, dependencies, linker arguments.
workload_table = {'costs': ['costs.c', [workload_threads], []]}

if host_machine.cpu_family() == 'x86_64'
  workload_table += {'known_clock': ['known_clock.c', [], []]}
endif

openblas_shared = cc.find_library('openblas', required: false)
if openblas_shared.found()
  workload_table += {'linpack': ['linpack.c', [openblas_shared], []]}
endif

openblas_static = cc.find_library('openblas', static: true, required: false)
if openblas_static.found()
  gfortran = cc.find_library('gfortran', required: false)
  workload_table += {
    'linpack-stripped': ['linpack.c', [openblas_static, gfortran, workload_threads], ['-s']],
  }
endif

workload_programs = []
foreach name, row : workload_table
  workload_programs += executable(name, row[0],
    dependencies: row[1] + [workload_libm],
    link_args: row[2],
    override_options: workload_options)
endforeach

kernel_builds = {'O2': [], 'native': cc.get_supported_arguments('-O3', '-march=native')}
foreach build, arguments : kernel_builds
  foreach real : ['float', 'double']
    # A square root that may set errno keeps its loop scalar.
    workload_programs += executable('kernels-@0@-@1@'.format(build, real), 'kernels.c',
      c_args: arguments + ['-DREAL=' + real, '-fno-math-errno'],
      dependencies: workload_libm,
      override_options: workload_options)
  endforeach
endforeach
