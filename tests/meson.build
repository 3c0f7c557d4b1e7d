subdir('support')
subdir('hosts')
subdir('tools')
