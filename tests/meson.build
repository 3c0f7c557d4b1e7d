subdir('support')
subdir('hosts')
