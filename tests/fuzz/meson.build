# scripts/fuzz compiles with this flag. Any other build replays the seeds as tests.
fuzzing = get_option('c_args').contains('-fsanitize=fuzzer-no-link')

fuzz_support = static_library('fuzz', 'fuzz.c', fuzzing ? [] : 'replay.c', dependencies: base)
# It is linked before the libraries, and so takes the place of their transport.
wire = declare_dependency(sources: files('wire.c'))

foreach name, parsers : {
  'events': [model, wire],
  'files': [model, score],
  'http': [server, wire],
  'notes': counters,
  'patch': patch,
  'psql': psql,
  'reply': [agent, prompt],
  'sql': plan,
}
  program = executable('fuzz_' + name, 'fuzz_' + name + '.c',
    # A fuzzer needs many runs, and a test the same run each time.
    c_args: '-DJOB_SECONDS=' + (fuzzing ? '0.05' : '600.0'),
    dependencies: parsers,
    link_with: fuzz_support,
    link_args: fuzzing ? '-fsanitize=fuzzer' : [])
  if not fuzzing
    test('fuzz-' + name, program,
      args: meson.current_source_dir() / 'seeds' / name,
      protocol: 'tap')
  endif
endforeach
