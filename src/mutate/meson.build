mutate = declare_dependency(dependencies: [mine, patch])
