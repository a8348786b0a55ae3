rules = declare_dependency(dependencies: inquiry)
