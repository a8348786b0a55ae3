sample = {'sources': files('dataset/sample.c')}
agent = {'sources': files('agent/scene.c'), 'runs': ['chat_server']}
followup = {'paths': {'QUESTIONS': 'questions.json', 'SCHOOL': 'school.sql'}, 'timeout': 120}
transcript = {'sources': files('../support/transcript.c')}
examples = {'paths': {'PROJECT': root}, 'slow': true}

tests += {
  'diagnose/dataset/csv': sample,
  'diagnose/dataset/damage': sample,
  'diagnose/dataset/foreign': sample,
  'diagnose/dataset/open': sample,
  'diagnose/dataset/reliance': sample,
  'diagnose/dataset/run': sample,
  'diagnose/dataset/scripts': sample,

  'diagnose/knowledge/entries': {
    'needs': ['sqlite3-doc', 'postgresql-doc-15', 'postgres', 'mariadb'], 'timeout': 60,
  },
  'diagnose/knowledge/coverage': {'needs': ['sqlite3-doc']},
  'diagnose/knowledge/lookup': {},
  'diagnose/knowledge/manual': {'needs': ['sqlite3-doc']},
  'diagnose/knowledge/translation': {'paths': {'CATALOG': root / 'po/knowledge/zh_CN.po'}},

  'diagnose/trace/trace': {},
  'diagnose/trace/servers': {
    'main': 'diagnose/trace/test_trace.c', 'args': ['servers'],
    'needs': ['postgres', 'mariadb', 'bubblewrap'], 'timeout': 90,
  },
  'diagnose/findings/analysis': {'timeout': 60},
  'diagnose/invalid/damage': {'slow': true},
  'diagnose/invalid/repair': transcript,
  'diagnose/rules/rules': {'needs': ['postgres', 'mariadb'], 'slow': true, 'timeout': 240},
  'diagnose/reference/fixes': transcript + {'slow': true, 'timeout': 120},
  'diagnose/reference/goal': {'slow': true},
  'diagnose/diagnose': {'slow': true, 'timeout': 120},

  'diagnose/course/course': {
    'paths': {
      'COURSE': root / 'examples/course', 'ANSWERS': 'answers', 'FORMAT_1': 'format-1',
      'EXPORT_1': 'export-v1.sql',
    },
    'slow': true, 'timeout': 120,
  },

  'diagnose/followup/followup': followup,
  'diagnose/followup/servers': followup + {
    'main': 'diagnose/followup/test_followup.c', 'args': ['servers'],
    'needs': ['postgres', 'mariadb', 'bubblewrap'],
  },

  'diagnose/agent/tools': agent,
  'diagnose/agent/turns': agent + {'paths': {'TURNS': 'turns.json'}},

  'diagnose/agent_eval/commands': examples + {'runs': ['sqlattest', 'chat_server']},
  'diagnose/agent_eval/gates': examples,
}
