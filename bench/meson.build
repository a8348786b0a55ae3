executable('check_speed', 'check_speed.c', dependencies: check)
