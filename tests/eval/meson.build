# It also runs the transcripts of the parser and the binder.
transcript = executable('test_transcript', 'test_transcript.c', dependencies: eval)

test('eval', transcript, args: files('choices.txt', 'semantics.txt', 'validity.txt'),
  protocol: 'tap')
