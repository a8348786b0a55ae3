mcp = declare_dependency(
  dependencies: agent,
  link_with: static_library('mcp', 'mcp.c', 'offer.c', dependencies: agent))
