embed = files('embed.sh')
embed_folders = [files('embed_folders.sh'), '@OUTPUT@', '@DEPFILE@']

# ICU is loaded by the first file that is not UTF-8, so only its headers are needed here.
icu_headers = dependency('icu-i18n', include_type: 'system').partial_dependency(
  compile_args: true, includes: true)

sources = files(
  'arena.c', 'assembly.c', 'config.c', 'deadline.c', 'encoding.c', 'error.c', 'file_view.c',
  'files.c', 'git.c', 'jail.c', 'json.c', 'library.c', 'memory.c', 'output.c', 'process.c',
  'progress.c', 'random.c', 'reduce.c', 'regex.c', 'source.c', 'spelling.c', 'text.c',
  'watchdog.c', 'words.c', 'workers.c',
)

base = declare_dependency(
  dependencies: common,
  link_with: static_library('base', sources, dependencies: [common, icu_headers]))
