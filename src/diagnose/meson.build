diagnose = declare_dependency(
  dependencies: [repair, rules, goal],
  link_with: static_library('diagnose', 'diagnose.c', dependencies: [repair, rules, goal]))
