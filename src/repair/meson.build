repair = declare_dependency(dependencies: inquiry)
