- id: sqlattest-review
  name: sqlattest review
  description: Diagnoses the SQL that a commit changes, and shows where it behaves differently.
  entry: sqlattest review --base HEAD
  language: system
  pass_filenames: false
  files: '\.(sql|sq|sqm)$|(^|/)(sqlc\.(ya?ml|json)|dbt_project\.yml|sqlattest\.ini)$'
