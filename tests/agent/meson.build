agent_scene = static_library('agent_scene', 'scene.c', dependencies: [agent, scripted_chat])

foreach name : ['tools', 'turns']
  test('agent-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-DTURNS="@0@"'.format(meson.current_source_dir() / 'turns.json'),
      dependencies: [agent, scripted_chat], link_with: agent_scene),
    depends: chat_server,
    protocol: 'tap')
endforeach
