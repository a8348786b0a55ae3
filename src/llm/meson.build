# libcurl is loaded by the first request, so only its headers are needed here.
curl_headers = dependency('libcurl', include_type: 'system').partial_dependency(
  compile_args: true, includes: true)

sources = files(
  'api_error.c', 'extras.c', 'loopback.c', 'message.c', 'model.c', 'probe.c',
  'reply_builder.c', 'request.c', 'settings.c', 'sse.c', 'transport.c',
)

llm = declare_dependency(
  dependencies: base,
  link_with: static_library('llm', sources, dependencies: [base, curl_headers]))
