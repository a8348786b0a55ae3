embed = files('embed.sh')
embed_folders = [files('embed_folders.sh'), '@OUTPUT@', '@DEPFILE@']

base = declare_dependency(
  dependencies: common,
  link_with: static_library('base',
    'arena.c', 'deadline.c', 'error.c', 'files.c', 'json.c', 'library.c', 'output.c',
    'process.c', 'progress.c', 'random.c', 'regex.c', 'source.c', 'spelling.c', 'workers.c',
    dependencies: common))
