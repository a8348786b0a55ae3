counters = declare_dependency(dependencies: base)
