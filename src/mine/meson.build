mine = declare_dependency(dependencies: lab)
