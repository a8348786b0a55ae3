prompt = declare_dependency(dependencies: [model, patch, psql])
