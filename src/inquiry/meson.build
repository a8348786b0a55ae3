inquiry = declare_dependency(dependencies: [data, knowledge])
