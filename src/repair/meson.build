repair = declare_dependency(
  dependencies: inquiry,
  link_with: static_library('repair', 'repair.c', dependencies: inquiry))
