goal = declare_dependency(dependencies: [inquiry, trace])
