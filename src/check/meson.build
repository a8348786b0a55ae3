check = declare_dependency(
  dependencies: [witness, invent],
  link_with: static_library('check',
    'check.c', 'checker.c', 'cuts.c', 'defect.c', 'hunt.c', 'hunter.c', 'oracle.c', 'reduce.c',
    'report.c', 'rerun.c', 'rig.c', 'scene.c', 'specimen.c', 'strain.c',
    dependencies: [witness, invent]))
