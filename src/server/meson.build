server = declare_dependency(dependencies: agent)
