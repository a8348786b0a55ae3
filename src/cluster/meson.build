cluster = declare_dependency(dependencies: [counters, psql])
