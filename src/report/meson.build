report = declare_dependency(dependencies: patch)
