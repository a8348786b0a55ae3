inquiry = declare_dependency(
  dependencies: [data, knowledge],
  link_with: static_library('inquiry',
    'contrast.c', 'edit.c', 'edit_diff.c', 'finding.c', 'inquiry.c',
    dependencies: [data, knowledge]))
