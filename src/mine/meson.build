mine = declare_dependency(dependencies: cluster)
