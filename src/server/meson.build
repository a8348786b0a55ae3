# libmicrohttpd is loaded by `serve`, so only its header is needed here.
microhttpd_header = dependency('libmicrohttpd', include_type: 'system').partial_dependency(
  compile_args: true, includes: true)

server_assets = custom_target('server assets',
  input: web_files + files(
    'datasets/datasets.json', 'datasets/library.sql', 'datasets/school.sql', 'datasets/shop.sql'),
  output: 'embedded.c',
  capture: true,
  command: [embed, 'ASSETS', '@INPUT@'])

server_library = static_library('server',
  'assets.c', 'cache.c', 'channel.c', 'exchange.c', 'guard.c', 'http.c', 'job.c', 'job_data.c',
  'job_diagnose.c', 'job_main.c', 'job_query.c', 'listener.c', 'pool.c', 'refusal.c', 'relay.c',
  'routes.c', 'server.c', server_assets,
  dependencies: [agent, microhttpd_header])
server = declare_dependency(dependencies: [agent], link_with: server_library)
