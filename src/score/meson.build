score = declare_dependency(dependencies: [cluster, patch])
