model = declare_dependency(dependencies: base)
