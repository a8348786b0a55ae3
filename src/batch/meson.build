batch = declare_dependency(
  dependencies: witness,
  link_with: static_library('batch',
    'batch.c', 'examiner.c', 'format.c', 'journal.c', 'lines.c', 'pairs.c', 'record.c', 'report.c',
    dependencies: witness))
