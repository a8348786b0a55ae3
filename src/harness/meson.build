harness = declare_dependency(dependencies: mine)
