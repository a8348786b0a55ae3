inquiry = declare_dependency(
  dependencies: [trace, knowledge],
  link_with: static_library('inquiry',
    'columns.c', 'contrast.c', 'edit.c', 'edit_diff.c', 'finding.c', 'inquiry.c',
    dependencies: [trace, knowledge]))
