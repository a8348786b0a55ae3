patch = declare_dependency(dependencies: base)
