patch_folder = declare_dependency(
  dependencies: [patch, test_support],
  link_with: static_library('patch_folder', 'folder.c', dependencies: [patch, test_support]))

foreach name : ['context', 'overlay', 'parse', 'saved', 'targets']
  test('patch-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-DFIXTURE="@0@"'.format(meson.current_source_dir() / 'tree.txt'),
      dependencies: patch_folder),
    protocol: 'tap')
endforeach
