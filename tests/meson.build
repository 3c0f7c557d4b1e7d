subdir('support')
subdir('hosts')
subdir('tools')
subdir('workloads')
