report = declare_dependency(
  dependencies: patch,
  link_with: static_library('report',
    'html.c', 'json.c', 'lcov.c', 'listing.c', 'page.c', 'report.c',
    dependencies: patch))
