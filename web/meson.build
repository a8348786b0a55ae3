# `web_files` are the workbench's files, which src/app embeds. A release carries them in dist/,
# and so builds without Node.
web_names = ['app.js', 'app.css', 'index.html', 'icon.svg', 'licenses.txt']

if fs.is_dir('dist')
  web_files = []
  foreach name : web_names
    web_files += files('dist' / name)
  endforeach
  web_notices = web_files[-1]
else
  node = find_program('node', version: '>=18')
  web_files = [custom_target('workbench',
    input: 'bundle.mjs',
    output: web_names,
    depfile: 'app.d',
    depend_files: ['package-lock.json', 'tsconfig.json'],
    command: [node, '@INPUT@', '@OUTDIR@', '@DEPFILE@'])]
  web_notices = web_files[0][-1]
  meson.add_dist_script('sh', '-c', '"$0" "$1" "$MESON_PROJECT_DIST_ROOT/web/dist"',
    node, files('bundle.mjs'))
endif
