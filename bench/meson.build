executable('check_speed', 'check_speed.c', dependencies: reason)
executable('cover_speed', 'cover_speed.c', dependencies: pgcover)
executable('missed_lines', 'missed_lines.c', dependencies: pgcover)
executable('prove_alone', 'prove_alone.c', dependencies: reason)
