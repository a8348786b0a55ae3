embed = files('embed.sh')
embed_folders = [files('embed_folders.sh'), '@OUTPUT@', '@DEPFILE@']

# ICU is loaded by the first file that is not UTF-8, so only its headers are needed here.
icu_headers = dependency('icu-i18n', include_type: 'system').partial_dependency(
  compile_args: true, includes: true)

po = meson.project_source_root() / 'po'
messages = custom_target(input: [po / 'zh_CN.po', po / 'knowledge/zh_CN.po'], output: 'zh_CN.po',
  command: [find_program('msgcat'), '--use-first', '-o', '@OUTPUT@', '@INPUT@'])
catalog = custom_target(input: messages, output: 'zh_CN.mo',
  command: [find_program('msgfmt'), '--check-format', '--no-hash', '-o', '@OUTPUT@', '@INPUT@'])
catalogs = custom_target(input: catalog, output: 'catalogs.c', capture: true,
  command: [embed, 'CATALOGS', '@INPUT@'])
sources = files(
  'arena.c', 'assembly.c', 'config.c', 'deadline.c', 'encoding.c', 'error.c', 'file_view.c',
  'files.c', 'git.c', 'jail.c', 'json.c', 'language.c', 'library.c', 'memory.c', 'output.c',
  'process.c', 'progress.c', 'random.c', 'reduce.c', 'regex.c', 'source.c', 'spelling.c', 'text.c',
  'watchdog.c', 'words.c', 'workers.c',
)

base = declare_dependency(
  dependencies: common,
  link_with: static_library('base', sources, catalogs, dependencies: [common, icu_headers]))
