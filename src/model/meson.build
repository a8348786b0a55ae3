# libcurl is loaded by the first request, so only its headers are needed here.
curl_headers = dependency('libcurl', include_type: 'system').partial_dependency(
  compile_args: true, includes: true)

model = declare_dependency(
  dependencies: base,
  link_with: static_library('model',
    'assembly.c', 'complaint.c', 'config.c', 'loopback.c', 'message.c', 'model.c', 'probe.c',
    'request.c', 'settings.c', 'sse.c', 'transport.c',
    dependencies: [base, curl_headers]))
