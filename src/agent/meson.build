agent = declare_dependency(dependencies: [diagnose, model])
