diagnose = declare_dependency(dependencies: [repair, rules, goal])
