programs = {
  'check_speed': reason,
  'cover_speed': pgcover,
  'missed_lines': pgcover,
  'prove_alone': reason,
}
foreach name, part : programs
  executable(name, name + '.c', dependencies: part, build_by_default: get_option('tests'))
endforeach
