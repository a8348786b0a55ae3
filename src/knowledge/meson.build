knowledge = declare_dependency(dependencies: base)
