trace = declare_dependency(dependencies: data)
