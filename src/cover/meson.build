cover_uses = [harness, mutate, prompt, report, score]
cover = declare_dependency(
  dependencies: cover_uses,
  link_with: static_library('cover',
    'campaign.c', 'choose.c', 'explore.c', 'logbook.c', 'outcome.c', 'publish.c',
    'publish_scripts.c', 'publish_sql.c', 'record.c', 'resume.c', 'rounds.c', 'submit.c',
    dependencies: cover_uses))
