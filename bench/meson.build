executable('check_speed', 'check_speed.c', dependencies: check)
executable('cover_speed', 'cover_speed.c', dependencies: lab)
executable('missed_lines', 'missed_lines.c', dependencies: mine)
