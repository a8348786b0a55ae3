data = declare_dependency(dependencies: witness)
