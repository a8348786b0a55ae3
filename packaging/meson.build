# What `meson install` adds to the program.
share = get_option('datadir')
documents = share / 'doc' / 'sqlattest'

man_page = custom_target('man-page',
  input: '../docs/commands.md',
  output: 'sqlattest.1',
  command: [find_program('python3'), files('man_page.py'), '@INPUT@', meson.project_version()],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1')

install_data('completion.bash', rename: 'sqlattest', install_dir: share / 'bash-completion/completions')
install_data('completion.zsh', rename: '_sqlattest', install_dir: get_option('zsh_completions'))

install_data('../README.md', '../CHANGELOG.md', install_dir: documents)
install_subdir('../docs', install_dir: documents)
install_subdir('../examples', install_dir: documents)

# The program carries the workbench's npm packages, so their notices go with it.
notices = custom_target('notices',
  input: web_notices,
  output: 'workbench-licenses.txt',
  command: ['cp', '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: documents)
