psql = declare_dependency(dependencies: base)
