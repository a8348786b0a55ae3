patch = declare_dependency(
  dependencies: base,
  link_with: static_library('patch',
    'apply.c', 'change.c', 'diff.c', 'evaluator.c', 'from_dataset.c', 'from_git.c', 'from_lines.c',
    'from_patch.c', 'hunk.c', 'locate.c', 'mail.c', 'overlay.c', 'text.c', 'tree.c',
    dependencies: base))
