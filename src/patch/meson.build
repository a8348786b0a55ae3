# libclang is loaded when it is first needed, so only its header is needed here. Debian keeps that
# in a folder for each version.
clang_flags = []
foreach version : range(7, 41)
  folder = '/usr/lib/llvm-@0@/include'.format(version)
  if import('fs').is_file(folder / 'clang-c/Index.h')
    clang_flags = ['-isystem', folder]
  endif
endforeach
cc.has_header('clang-c/Index.h', args: clang_flags, required: true)

patch = declare_dependency(
  dependencies: base,
  link_with: static_library('patch',
    'apply.c', 'change.c', 'clues.c', 'context.c', 'describe.c', 'diff.c', 'entries.c',
    'evaluator.c', 'from_dataset.c', 'from_git.c', 'from_lines.c', 'from_patch.c', 'guards.c',
    'hunk.c', 'index.c', 'locate.c', 'mail.c', 'outline.c', 'overlay.c', 'scan.c', 'text.c',
    'token.c', 'topics.c', 'tree.c',
    c_args: clang_flags,
    dependencies: base))
