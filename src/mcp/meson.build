mcp = declare_dependency(dependencies: agent)
