# libyaml is loaded by the first YAML file, so only its header is needed here.
yaml_header = dependency('yaml-0.1', include_type: 'system').partial_dependency(
  compile_args: true, includes: true)

test_support = custom_target(output: 'test_support.c', depfile: 'test_support.d',
  command: [embed_folders, 'TEST_SUPPORT', meson.current_source_dir() / 'export/support'])

sources = files(
  'statements/labels.c', 'statements/macros.c', 'statements/reading.c', 'statements/renaming.c',

  'layout/dbt.c', 'layout/dbt_manifest.c', 'layout/dbt_schema.c', 'layout/find.c',
  'layout/packages.c', 'layout/yaml.c',

  'review/compare.c', 'review/examine.c', 'review/footprint.c', 'review/plan.c',
  'review/restate.c', 'review/review.c', 'review/silence.c',

  'export/assertions.c', 'export/cases.c', 'export/format_dbt.c', 'export/format_logic.c',
  'export/format_pgtap.c', 'export/format_pytest.c', 'export/format_sql.c', 'export/logic_test.c',
  'export/table_checks.c', 'export/values.c',
)

project = declare_dependency(
  dependencies: diagnose,
  link_with: static_library('project', sources, test_support,
    dependencies: [diagnose, yaml_header]))
