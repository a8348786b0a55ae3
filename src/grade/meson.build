grade = declare_dependency(dependencies: agent)
